tosca_definitions_version: huaweicloud_tosca_version_1_0
description: Every element type, with every property and attribute.
inputs:
  zone: {type: HuaweiCloud.ECS.AvailabilityZone.Name, default: cn-north-4a}
  db-password:
    description: Has no type, and is sensitive because it feeds passwords.
node_templates:
  vpc:
    type: HuaweiCloud.VPC.VPC
    properties: {name: shop, cidr: 10.0.0.0/16}
  subnet:
    type: HuaweiCloud.VPC.Subnet
    properties:
      name: shop
      vpcId: &vpc {get_reference: vpc}
      cidr: 10.0.1.0/24
      gateway: 10.0.1.1
      dhcpEnable: true
      dnsList: [100.125.1.250, 100.125.129.250]
      availabilityZone: &zone {get_input: zone}
    requirements:
      - vpcId: {node: vpc, relationship: HuaweiCloud.Relationships.ContainedIn}
  egress:
    type: HuaweiCloud.VPC.EIP
    properties:
      instances: 1
      publicIP: {type: 5_bgp, ipAddress: 203.0.113.7}
      bandwidth: {name: egress, shareType: PER, size: 5}
  ingress:
    type: HuaweiCloud.VPC.EIP
    properties:
      publicIP: {type: 5_bgp}
      bandwidth: {size: 10}
  group:
    type: HuaweiCloud.VPC.SecurityGroup
    properties: {name: shop, description: The shop's servers}
  https:
    type: HuaweiCloud.VPC.SecurityGroupRule
    properties:
      securityGroupId: &group {get_reference: group}
      direction: ingress
      ethertype: IPv4
      protocol: TCP
      minPort: 443
      maxPort: 443
      remoteIpPrefix: 10.0.0.0/16
  peers:
    type: HuaweiCloud.VPC.SecurityGroupRule
    properties: {securityGroupId: *group, remoteSecurityGroupId: *group}
  web:
    type: HuaweiCloud.ECS.CloudServer
    properties:
      instances: 2
      name: web
      imageId: 6e3b5a10-0c1d-4e8f-9a27-5d4c3b2a1f00
      flavor: s6.small.1
      availabilityZone: *zone
      sshKeyName: operators
      vpcId: *vpc
      nics:
        - subnetId: &subnet {get_reference: subnet}
      rootVolume: {volumeType: SSD, size: 40}
      dataVolumes:
        - {volumeType: SAS, size: 100}
        - {volumeType: SATA, size: 200}
    requirements:
      - nics.subnetId: {node: subnet}
      - dependency: {node: account, relationship: HuaweiCloud.Relationships.DependsOn}
  scratch:
    type: HuaweiCloud.EVS.NonSharedVolume
    properties: {name: scratch, availabilityZone: *zone, volumeType: SSD, size: 10, passthrough: "false"}
  shared:
    type: HuaweiCloud.EVS.SharedVolume
    properties: {name: shared, availabilityZone: *zone, volumeType: SSD, size: 10, passthrough: "true"}
  nat:
    type: HuaweiCloud.NAT.Instance
    properties: {name: shop, vpcId: *vpc, subnetId: *subnet, flavor: middle}
  snat:
    type: HuaweiCloud.NAT.SNatRule
    properties: {natGatewayId: {get_reference: nat}, subnetId: *subnet, floatingIpId: {get_reference: egress}}
  balancer:
    type: HuaweiCloud.ULB.LoadBalancer
    properties:
      name: shop
      description: In front of the servers
      subnetId: *subnet
      vipAddress: 10.0.1.100
      publicIpId: {get_reference: ingress}
  listener:
    type: HuaweiCloud.ULB.Listener
    properties:
      name: http
      description: Plain HTTP
      loadBalancerId: {get_reference: balancer}
      protocol: HTTP
      port: 80
      connectionLimit: 1000
  pool:
    type: HuaweiCloud.ULB.Pool
    properties:
      name: web
      listenerId: {get_reference: listener}
      protocol: HTTP
      lbAlgorithm: LEAST_CONNECTIONS
      sessionPersistence: {type: SOURCE_IP}
  by-address:
    type: HuaweiCloud.ULB.Member
    properties:
      poolId: &pool {get_reference: pool}
      subnetId: {get_attribute: [subnet, neutron_subnet_id]}
      address: [10.0.1.50, {get_attribute: [web, privateIps]}]
      port: 8080
      weight: 2
  by-server:
    type: HuaweiCloud.ULB.Member
    properties: {poolId: *pool, subnetId: *subnet, serverId: [{get_reference: web}], port: 8081}
  monitor:
    type: HuaweiCloud.ULB.Healthmonitor
    properties: {name: web, poolId: *pool, type: HTTP, delay: 5, timeout: 3, maxRetries: 3, monitorPort: 8080, urlPath: /up}
  assets:
    type: HuaweiCloud.OBS.Bucket
    properties: {name: shop-assets, acl: public-read, location: cn-north-4}
  logs:
    type: HuaweiCloud.OBS.Bucket
  mysql:
    type: HuaweiCloud.RDS.MySQL
    properties: &database
      name: orders
      flavor: rds.mysql.n1.large.2
      availabilityZone: *zone
      vpcId: *vpc
      subnetId: *subnet
      securityGroupId: *group
      dataStore: {dbtype: MySQL, version: 8.0}
      dbRootPassword: &password {get_input: db-password}
      dbPort: 3306
      volume: {volumetype: CLOUDSSD, size: 40}
      backupStrategy: {startTime: "01:00", endTime: "02:00", keepDays: 3}
      HA: {enable: true, replicationMode: semisync}
  postgres:
    type: HuaweiCloud.RDS.PostgreSQL
    properties:
      <<: *database
      name: reports
      flavor: rds.pg.n1.large.2
      dataStore: {dbtype: PostgreSQL, version: 14}
      dbPort: 5432
      HA: {enable: false, replicationMode: async}
  orders:
    type: HuaweiCloud.RDS.MySQL.DataBase
    properties:
      instanceId: {get_reference: mysql}
      dataBase: {name: orders, characterSet: utf8mb4, collate: utf8mb4_bin}
  account:
    type: HuaweiCloud.RDS.MySQL.User
    properties:
      instanceId: {get_reference: mysql}
      dbUser:
        name: shop
        userPassword: *password
        userDatabase:
          - name: {get_reference: orders}
  documents:
    type: HuaweiCloud.DDS.CommunityReplicaSetOrSingle
    properties:
      name: documents
      mode: ReplicaSet
      availabilityZone: *zone
      vpcId: *vpc
      subnetId: *subnet
      securityGroupId: *group
      dbRootPassword: *password
      dataStore: {dbtype: DDS-Community, version: 4.0, storageEngine: wiredTiger}
      flavor:
        nodeOneset: {nodeType: replica, num: 3, storage: ULTRAHIGH, size: 30, specCode: dds.mongodb.s6.large.2.repset}
      backupStrategy: {startTime: "23:00", endTime: "00:00", keepDays: 8}
  cluster:
    type: HuaweiCloud.CCE.Cluster
    properties:
      name: shop
      description: For the batch jobs
      flavor: cce.s1.small
      version: v1.28
      vpcId: *vpc
      subnetId: *subnet
      highwaySubnetId: *subnet
      networkMode: vpc-router
      containerNetworkCIDR: 172.16.0.0/16
      kubeProxyMode: ipvs
      multiAZ: false
      namespaces: [billing, reports]
  apis:
    type: HuaweiCloud.APIG.ApiGroup
    properties: {name: shop_apis, remark: The public APIs}
outputs:
  ids:
    value:
      - {get_attribute: [vpc, refID]}
      - {get_attribute: [subnet, refID]}
      - {get_attribute: [egress, refID]}
      - {get_attribute: [egress, floatingIpId]}
      - {get_attribute: [egress, idList]}
      - {get_attribute: [group, refID]}
      - {get_attribute: [https, refID]}
      - {get_attribute: [web, refID]}
      - {get_attribute: [scratch, refID]}
      - {get_attribute: [scratch, volumeIDs]}
      - {get_attribute: [shared, refID]}
      - {get_attribute: [shared, volumeIDs]}
      - {get_attribute: [nat, refID]}
      - {get_attribute: [snat, refID]}
      - {get_attribute: [balancer, refID]}
      - {get_attribute: [balancer, vip_port_id]}
      - {get_attribute: [listener, refID]}
      - {get_attribute: [pool, refID]}
      - {get_attribute: [by-address, refID]}
      - {get_attribute: [by-address, poolId]}
      - {get_attribute: [monitor, refID]}
      - {get_attribute: [mysql, refID]}
      - {get_attribute: [postgres, refID]}
      - {get_attribute: [orders, refID]}
      - {get_attribute: [account, refID]}
      - {get_attribute: [documents, refID]}
      - {get_attribute: [cluster, refID]}
      - {get_attribute: [apis, refID]}
  addresses:
    value:
      - {get_attribute: [egress, refIP]}
      - {get_attribute: [egress, ipList]}
      - {get_attribute: [web, publicIps]}
      - {get_attribute: [web, privateIps, 1]}
  names:
    value:
      - {get_attribute: [vpc, refName]}
      - {get_attribute: [subnet, refName]}
      - {get_attribute: [group, refName]}
      - {get_attribute: [web, refName]}
      - {get_attribute: [scratch, refName]}
      - {get_attribute: [shared, refName]}
      - {get_attribute: [nat, refName]}
      - {get_attribute: [balancer, refName]}
      - {get_attribute: [listener, refName]}
      - {get_attribute: [monitor, refName]}
      - {get_attribute: [assets, refName]}
      - {get_attribute: [mysql, refName]}
      - {get_attribute: [postgres, refName]}
      - {get_attribute: [orders, refName]}
      - {get_attribute: [account, refName]}
      - {get_attribute: [documents, refName]}
      - {get_attribute: [cluster, refName]}
      - {get_attribute: [apis, refName]}
  entrance:
    value: {concat: ["http://", {get_attribute: [balancer, vip_address]}]}
  members:
    value: {get_list_length: {get_attribute: [by-address, refID]}}
