description: |
  Every section, function and constraint, in the second dialect.
  The version comes last.
inputs:
  env:
    type: enum
    default: prod
    label: ""
    description: 环境##The environment
    constraints:
      valid_values: [test, prod]
  count:
    type: integer
    default: 2
    immutable: true
    constraints:
      - in_range: [1, 5]
      - invalid_values: [4]
  ratio:
    type: float
    default: 0.5
    advanced: true
    constraints: {greater_than: 0, less_than: 1}
  port:
    default: 8080
    constraints: {greater_or_equal: 1024, less_or_equal: 65535}
  public: {type: boolean, default: false, required: false}
  terms: {default: true, constraints: {equal: true}}
  app-name:
    type: string
    default: shop
    constraints: {regex: '^[a-z]\w+$', min_length: 2, max_length: 20}
  app_name: {default: other}
  1st-dns: {type: ip, default: 100.125.1.250}
  engine: {default: 4.0}
  protocol: {default: UDP}
  token: {default: "", invisible: true}
  db-password: {type: password}
  api-key: {type: secret, default: ""}
  镜像: {type: Cloud.ECS.Image.Id, default: 6e3b5a10-0c1d-4e8f-9a27-5d4c3b2a1f00}
mappings:
  sizes:
    test:
      flavor: s6.small.1
      root: {volumeType: SAS}
      disks: []
    prod:
      flavor: s6.large.2
      root: {volumeType: SSD, size: 80}
      disks: [{volumeType: SSD, size: 100}, {volumeType: SAS, size: 500}]
conditions:
  is-prod: {cond_eq: [{get_input: env}, prod]}
  is-test: {cond_not: is-prod}
  is-public: {cond_eq: [{get_input: public}, "true"]}
  usual-port: {cond_eq: ["8080", {get_input: port}]}
  no-key: {cond_eq: [{get_input: api-key}, {get_input: Cloud.NoValue}]}
  exposed: {cond_or: [is-public, {cond_and: [is-test, {cond_not: [usual-port]}]}]}
node_templates:
  my-vpc:
    type: Cloud.VPC.VPC
    properties: {cidr: 10.0.0.0/16}
    requirements: []
    metadata:
      Designer: {id: 0b6f7c1e-52d4-4f0a-8a53-3c1e9d7b2a64}
  my_vpc:
    type: Cloud.VPC.VPC
    condition: is-test
    properties: {name: {get_input: [app_name]}, cidr: 10.1.0.0/16}
  2nd-subnet:
    type: Cloud.VPC.Subnet
    properties:
      vpcId: {get_reference: [my-vpc]}
      cidr: 10.0.1.0/24
      gateway: 10.0.1.1
      dnsList:
        - get_input: 1st-dns
        - cond_if: [is-test, 100.125.129.250, {get_input: Cloud.NoValue}]
    requirements:
      - vpcId: {node: my-vpc, relationship: Cloud.Relationships.HostedOn}
  group:
    type: Cloud.VPC.SecurityGroup
    properties: {description: {get_input: token}}
  rule:
    type: Cloud.VPC.SecurityGroupRule
    condition: no-key
    properties:
      securityGroupId: {get_reference: group}
      protocol: {cond_if: [is-prod, {get_input: protocol}, {get_input: Cloud.NoValue}]}
      direction: {cond_if: [is-test, egress, {get_input: Cloud.NoValue}]}
  servers:
    type: Cloud.ECS.CloudServer
    condition: is-prod
    properties:
      instances: {get_input: count}
      name: {concat: [{get_input: app-name}, "-", {get_input: env}]}
      imageId: {get_input: 镜像}
      flavor: {get_in_map: [sizes, {get_input: env}, flavor]}
      nics:
        - subnetId: {get_reference: 2nd-subnet}
        - cond_if: [is-test, {subnetId: {get_reference: 2nd-subnet}}, {get_input: Cloud.NoValue}]
      rootVolume: {get_in_map: [sizes, {get_input: env}, root]}
      dataVolumes: {get_in_map: [sizes, {get_input: env}, disks]}
  address:
    type: Cloud.VPC.EIP
    condition: exposed
    properties:
      publicIP: {type: 5_bgp}
      bandwidth: {cond_if: [is-prod, {size: 100, name: wide}, {size: 1}]}
  balancer:
    type: Cloud.ULB.LoadBalancer
    condition: is-prod
    properties: {subnetId: {get_reference: 2nd-subnet}, publicIpId: {get_reference: address}}
  database:
    type: Cloud.RDS.MySQL
    properties:
      flavor: rds.mysql.n1.large.2
      availabilityZone: {concat: [{get_input: Cloud.Region}, a]}
      vpcId: {get_reference: my-vpc}
      subnetId: {get_reference: 2nd-subnet}
      securityGroupId: {get_reference: group}
      dataStore: {dbtype: MySQL, version: 5.7}
      dbRootPassword: {get_input: db-password}
      volume: {volumetype: CLOUDSSD, size: 40}
      backupStrategy: {cond_if: [is-prod, {startTime: "01:00", endTime: "02:00"}, {get_input: Cloud.NoValue}]}
      HA: {enable: {cond_eq: [{get_input: env}, prod]}, replicationMode: async}
policies: []
outputs:
  server-names:
    description: One for each server
    value: {get_attribute: [servers, refName]}
  server_names: {value: {get_list_length: {get_reference: servers}}}
  network: {value: {get_attribute: [my-vpc, refName]}}
  absent: {value: {concat: ["[", {get_attribute: [address, refIP]}, "]"]}}
  script: {value: {concat: ["echo ${HOME} %{x} $", {get_input: count}, "\n\"\\"]}}
  engine: {value: {get_input: engine}}
  second: {value: {select: [1, {split: [",", "a,b,c"]}]}}
  encoded: {value: {base64_encode: {get_input: app-name}}}
  three: {value: {get_list_length: [a, b, c]}}
  mixed: {value: {cond_if: [usual-port, [1, 2], none]}}
  region: {value: {get_input: Cloud.Region}}
  stack: {value: {get_input: Cloud.StackName}}
  account: {value: [{get_input: Cloud.ProjectId}, {get_input: Cloud.DomainId}, {get_input: Cloud.UserId}]}
  login: {value: {concat: ["root:", {get_input: db-password}]}}
tosca_definitions_version: cloud_tosca_version_1_0
