# What becomes of each element type. elements.go describes the keys.
# After a change, `go test ./internal/tosca -update` rewrites the tables of the guide.
elements:
  - type: VPC.VPC
    resource: vpc
    properties:
      - &name {name: name, to: name, default: &derived '"${<StackName>}-${<node>}"'}
      - {name: cidr, to: cidr, required: true}
    attributes: &idAndName
      - &id {name: refID, to: id}
      - &refName {name: refName, to: name}

  - type: VPC.Subnet
    resource: vpc_subnet
    properties:
      - *name
      - &vpc {name: vpcId, to: vpc_id, required: true}
      - {name: cidr, to: cidr, required: true}
      - {name: gateway, to: gateway_ip, required: true}
      - {name: dhcpEnable, to: dhcp_enable, kind: bool}
      - {name: dnsList, to: dns_list, kind: strings}
      - {name: availabilityZone, to: availability_zone}
    attributes:
      - *id
      - *refName
      - {name: neutron_subnet_id, to: ipv4_subnet_id}

  - type: VPC.EIP
    resource: vpc_eip
    properties:
      - &instances {name: instances, to: count, kind: number, default: "1"}
      - name: publicIP
        to: publicip
        required: true
        fields:
          - {name: type, to: type, required: true}
          - {name: ipAddress, to: ip_address}
      - name: bandwidth
        to: bandwidth
        required: true
        fields:
          - *name
          - {name: shareType, to: share_type, default: '"PER"'}
          - &size {name: size, to: size, kind: number, required: true}
    attributes:
      - *id
      - {name: refIP, to: address}
      - {name: floatingIpId, to: id}
      - {name: idList, to: id, list: true}
      - {name: ipList, to: address, list: true}

  - type: VPC.SecurityGroup
    resource: networking_secgroup
    inferred: true
    properties:
      - &inferredName {<<: *name, inferred: true}
      - {name: description, to: description, inferred: true}
    attributes: *idAndName

  - type: VPC.SecurityGroupRule
    resource: networking_secgroup_rule
    properties:
      - &securityGroup {name: securityGroupId, to: security_group_id, required: true}
      - {name: direction, to: direction, default: '"ingress"'}
      - {name: ethertype, to: ethertype, default: '"IPv4"'}
      - {name: protocol, to: protocol, values: {tcp: tcp, udp: udp, icmp: icmp}}
      - {name: minPort, to: port_range_min, kind: number}
      - {name: maxPort, to: port_range_max, kind: number}
      - {name: remoteIpPrefix, to: remote_ip_prefix}
      - {name: remoteSecurityGroupId, to: remote_group_id}
    attributes: [*id]

  - type: ECS.CloudServer
    resource: compute_instance
    properties:
      - *instances
      - *name
      - {name: imageId, to: image_id, required: true}
      - {name: flavor, to: flavor_id, required: true}
      - {name: availabilityZone, to: availability_zone}
      - {name: sshKeyName, to: key_pair}
      - {name: vpcId, remark: The subnets imply it}
      - name: nics
        to: network
        kind: list
        required: true
        fields:
          - {name: subnetId, to: uuid, required: true}
      - name: rootVolume
        fields:
          - {name: volumeType, to: system_disk_type, retired: &retiredDisks [SATA, COMMON]}
          - {name: size, to: system_disk_size, kind: number}
      - name: dataVolumes
        to: data_disks
        kind: list
        fields:
          - {name: volumeType, to: type, required: true, retired: *retiredDisks}
          - *size
      - {name: mountedVolumes, refused: "its fields are not known, so add a huaweicloud_compute_volume_attach to the template"}
    attributes:
      - *id
      - *refName
      - {name: privateIps, to: access_ip_v4, list: true}
      - {name: publicIps, to: public_ip, list: true}

  - type: EVS.NonSharedVolume
    resource: evs_volume
    properties: &volume
      - *name
      - &zone {name: availabilityZone, to: availability_zone, required: true}
      - {name: volumeType, to: volume_type, required: true, retired: *retiredDisks}
      - *size
      - {name: passthrough, to: device_type, values: {"true": SCSI, "false": VBD}, inferred: true}
    attributes: &volumeAttributes
      - *id
      - *refName
      - {name: volumeIDs, to: id, list: true, inferred: true}

  - type: EVS.SharedVolume
    resource: evs_volume
    inferred: true
    properties: *volume
    constants:
      - {to: multiattach, as: "true"}
    attributes: *volumeAttributes

  - type: NAT.Instance
    resource: nat_gateway
    inferred: true
    properties:
      - *inferredName
      - *vpc
      - &subnet {name: subnetId, to: subnet_id, required: true}
      - {name: flavor, to: spec, default: '"small"', values: {small: "1", middle: "2", large: "3", xlarge: "4"}}
    attributes: *idAndName

  - type: NAT.SNatRule
    resource: nat_snat_rule
    properties:
      - {name: natGatewayId, to: nat_gateway_id, required: true}
      - *subnet
      - {name: floatingIpId, to: floating_ip_id, required: true}
    attributes: [*id]

  - type: ULB.LoadBalancer
    resource: lb_loadbalancer
    properties:
      - &optionalName {name: name, to: name}
      - &description {name: description, to: description}
      - {name: subnetId, to: vip_subnet_id, required: true, reference: neutron_subnet_id}
      - {name: vipAddress, to: vip_address}
      - {name: publicIpId, kind: strings}
    companions:
      - block: data
        type: vpc_eips
        each: publicIpId
        arguments:
          # coalesce fails on an empty id, with which a look-up could find anything.
          - {to: ids, as: "[coalesce(<each>)]"}
      - block: resource
        type: vpc_eip_associate
        each: publicIpId
        arguments:
          - {to: public_ip, as: "data.huaweicloud_vpc_eips.<label>[count.index].eips[0].public_ip"}
          - {to: port_id, as: <self>.vip_port_id}
    attributes:
      - *id
      - *refName
      - {name: vip_address, to: vip_address}
      - {name: vip_port_id, to: vip_port_id}

  - type: ULB.Listener
    resource: lb_listener
    properties:
      - {<<: *optionalName, inferred: true}
      - *description
      - {name: loadBalancerId, to: loadbalancer_id, required: true}
      - &protocol {name: protocol, to: protocol, required: true}
      - &port {name: port, to: protocol_port, kind: number, required: true}
      - name: connectionLimit
        to: connection_limit
        kind: number
        inferred: true
        warning: becomes an argument that the official provider has deprecated
    attributes: *idAndName

  - type: ULB.Pool
    resource: lb_pool
    properties:
      - *optionalName
      - {name: listenerId, to: listener_id, required: true}
      - *protocol
      - {name: lbAlgorithm, to: lb_method, default: '"ROUND_ROBIN"'}
      - name: sessionPersistence
        to: persistence
        fields:
          - {name: type, to: type, required: true}
    attributes: [*id]

  - type: ULB.Member
    resource: lb_member
    properties:
      - &pool {name: poolId, to: pool_id, required: true}
      - {<<: *subnet, reference: neutron_subnet_id}
      - {name: address, to: address, kind: strings, required: true, each: true, as: <each>}
      - name: serverId
        to: address
        kind: strings
        required: true
        each: true
        as: data.huaweicloud_compute_instance.<label>[count.index].network[0].fixed_ip_v4
        remark: The member gets the address of the server's first network interface
      - *port
      - {name: weight, to: weight, kind: number}
    companions:
      - block: data
        type: compute_instance
        each: serverId
        arguments:
          - {to: instance_id, as: coalesce(<each>)}
    attributes:
      - *id
      - {name: poolId, to: pool_id, shared: true}

  - type: ULB.Healthmonitor
    resource: lb_monitor
    inferred: true
    properties:
      - *optionalName
      - {<<: *pool, inferred: true}
      - {name: type, to: type, required: true}
      - {name: delay, to: delay, kind: number, required: true}
      - {name: timeout, to: timeout, kind: number, required: true, inferred: true}
      - {name: maxRetries, to: max_retries, kind: number, required: true, inferred: true}
      - {name: monitorPort, to: port, kind: number}
      - {name: urlPath, to: url_path}
    attributes: *idAndName

  - type: OBS.Bucket
    resource: obs_bucket
    properties:
      # A bucket's name is unique in the whole cloud, and takes fewer characters than a stack's.
      - name: name
        to: bucket
        default: '"${<node>}-${substr(sha256("${<ProjectId>}/${<StackName>}"), 0, 16)}"'
      - {name: acl, to: acl, default: '"private"'}
      - {name: location, to: region, warning: must be the id of a region}
    attributes:
      - {name: refName, to: bucket}

  - type: RDS.MySQL
    resource: rds_instance
    properties: &database
      - *inferredName
      - name: flavor
        to: flavor
        required: true
        as: '<HA.enable> ? "${trimsuffix(<flavor>, ".ha")}.ha" : <flavor>'
      - <<: *zone
        as: "<HA.enable> ? [<availabilityZone>, <availabilityZone>] : [<availabilityZone>]"
      - *vpc
      - *subnet
      - *securityGroup
      - name: dataStore
        to: db
        required: true
        fields:
          - &engine {name: dbtype, to: type, required: true}
          - &version {name: version, to: version, required: true}
      - {name: dbRootPassword, to: db.password, secret: true}
      - {name: dbPort, to: db.port, kind: number}
      - name: volume
        to: volume
        required: true
        fields:
          - {name: volumetype, to: type, required: true, retired: *retiredDisks}
          - *size
      - name: backupStrategy
        to: backup_strategy
        fields:
          - &startTime
            name: startTime
            to: start_time
            required: true
            as: '"${<backupStrategy.startTime>}-${<backupStrategy.endTime>}"'
          - &endTime {name: endTime, required: true}
          - {name: keepDays, to: keep_days, kind: number}
      - name: HA
        fields:
          - name: enable
            kind: bool
            default: "false"
            inferred: true
            remark: If it is true, the flavor ends in `.ha`, and the standby is in the same zone
          - name: replicationMode
            to: ha_replication_mode
            as: "<HA.enable> ? <HA.replicationMode> : null"
            inferred: true
    attributes: &inferredIDAndName
      - {<<: *id, inferred: true}
      - {<<: *refName, inferred: true}

  - type: RDS.PostgreSQL
    resource: rds_instance
    properties: *database
    attributes: *inferredIDAndName

  - type: RDS.MySQL.DataBase
    resource: rds_mysql_database
    properties:
      - &instance {name: instanceId, to: instance_id, required: true}
      - name: dataBase
        required: true
        fields:
          - &requiredName {name: name, to: name, required: true}
          - {name: characterSet, to: character_set, required: true}
          - {name: collate, warning: "has no argument, so the database gets the default collation of its character set"}
    attributes: *inferredIDAndName

  - type: RDS.MySQL.User
    resource: rds_mysql_account
    inferred: true
    properties:
      - *instance
      - name: dbUser
        required: true
        fields:
          - *requiredName
          - {name: userPassword, to: password, required: true, secret: true}
          - name: userDatabase
            kind: list
            inferred: true
            warning: grants reading and writing, and two users of one database should share one privilege resource
            fields:
              - {name: name, required: true}
    companions:
      - block: resource
        type: rds_mysql_database_privilege
        each: dbUser.userDatabase
        arguments:
          - {to: instance_id, as: <self>.instance_id}
          - {to: db_name, as: <each.name>}
          - {to: users.name, as: <self>.name}
    attributes: *inferredIDAndName

  - type: DDS.CommunityReplicaSetOrSingle
    resource: dds_instance
    properties:
      - *inferredName
      - {name: mode, to: mode, required: true}
      - *zone
      - *vpc
      - *subnet
      - *securityGroup
      - {name: dbRootPassword, to: password, secret: true}
      - name: dataStore
        to: datastore
        required: true
        fields:
          - *engine
          - *version
          - {name: storageEngine, to: storage_engine}
      - name: flavor
        required: true
        fields:
          - name: nodeOneset
            to: flavor
            required: true
            fields:
              - {name: nodeType, to: type, required: true}
              - {name: num, to: num, kind: number, required: true}
              - {name: storage, to: storage}
              - {name: size, to: size, kind: number}
              - {name: specCode, to: spec_code, required: true}
      - name: backupStrategy
        to: backup_strategy
        fields:
          - *startTime
          - *endTime
          - {name: keepDays, to: keep_days, kind: number, default: "7", inferred: true}
    attributes: *inferredIDAndName

  - type: CCE.Cluster
    resource: cce_cluster
    inferred: true
    properties:
      - *name
      - *description
      - {name: flavor, to: flavor_id, required: true}
      - {name: version, to: cluster_version, warning: must be a version that CCE still offers}
      - *vpc
      - {<<: *subnet, inferred: true}
      - {name: highwaySubnetId, to: highway_subnet_id, inferred: true}
      - {name: networkMode, to: container_network_type, default: '"overlay_l2"'}
      - {name: containerNetworkCIDR, to: container_network_cidr}
      - {name: kubeProxyMode, to: kube_proxy_mode}
      - {name: multiAZ, to: multi_az, kind: bool}
      - {name: namespaces, kind: strings}
    companions:
      - block: resource
        type: cce_namespace
        each: namespaces
        arguments:
          - {to: cluster_id, as: <self>.id}
          - {to: name, as: <each>}
    attributes: *idAndName

  - type: APIG.ApiGroup
    resource: api_gateway_group
    inferred: true
    properties:
      - {<<: *requiredName, warning: "is that of a group of the shared gateway, which Huawei Cloud may no longer offer"}
      - {name: remark, to: description}
    attributes: *idAndName

refused:
  - types: [CCE.NodePool]
    reason: no property is known for the flavor, the root volume and the number of nodes, which Terraform requires
  - types: [CCE.Addon.AutoScaler]
    reason: it is not known which values of the add-on its properties stand for
  - types: [APIG.API]
    reason: no property is known for the example response, which Terraform requires
  - types: [APIG.Throttle]
    reason: its counterpart needs a dedicated gateway
  - types: [CCE.Deployment, CCE.StatefulSet, CCE.DaemonSet, CCE.Job, CCE.Pod, CCE.Service, CCE.Ingress, CCE.ConfigMap, CCE.Secret]
    reason: a Kubernetes object needs the kubernetes provider, and a cluster that exists when the stack is planned
  - types: [CCE.HelmRelease, ECS.KeyPair, DIS.Stream]
    reason: RFS bans its counterpart, at least on one site
  - types: [AOS.Stack]
    reason: its blueprint is stored in AOS, so convert that one too and deploy it as a second rfs_stack
  - types: [SFS.FileSystem]
    reason: its counterpart is deprecated
  - types: [VPC.FirewallGroup, VPC.FirewallPolicy]
    reason: several nodes would have to become one huaweicloud_vpc_network_acl
  - types: [ServiceStage.*]
    reason: no counterpart is known
  - types:
      [AOS.Batch, APM.*, AntiDDos.Service, CCE.Storage.*, CCI.*, CDN.*, DBSS.Instance, DCS.Redis, ECS.ServerGroup, FGS.*,
       HSS.Instance, IAM.Agency, IAM.UserGroup, MRS.Cluster, SCM.Cert, VPC.VIP, VPCEndpoint.EndpointService]
    reason: too little is known of its properties
