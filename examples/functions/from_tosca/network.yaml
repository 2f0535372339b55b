tosca_definitions_version: huaweicloud_tosca_version_1_0
inputs:
  vpc-name:
    type: string
    constraints: {max_length: 64}
node_templates:
  network:
    type: HuaweiCloud.VPC.VPC
    properties:
      name: {get_input: vpc-name}
      cidr: 10.0.0.0/16
outputs:
  vpc-id:
    value: {get_attribute: [network, refID]}
