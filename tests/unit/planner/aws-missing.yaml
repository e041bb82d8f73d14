title: What rests on a network that is not there adds no fault of its own
provider: aws
blueprint:
  location: {region: {home: {aws: us-west-2}}}
  networking:
    network: {lost: {readonly: true}}
    subnet:
      apps: {range: 10.0.1.0/24, firewall: wall, scope: private-with-internet}
      nodes: {range: 10.0.2.0/24, scope: private-with-internet}
      old: {readonly: true, network: lost}
    firewall:
      wall: {rules: [{from: lost, to: self}, {from: nodes, to: self}]}
      idle: {rules: [{from: lost, to: self}]}
    service: {web: {port: 80, protocol: http}}
    balancer: {edge: {scope: private, subnets: [apps, nodes]}}
    route: {office: {subnet: apps, to: 192.168.0.0/16, via: internet}}
  storage: {disk: {data: {size: 1 GB}}}
  compute:
    image: {linux: {os: debian-12}}
    vm: {web: {cores: 2, image: linux, disks: {data: {disk: data}}, nics: {main: {subnet: apps, provides: web}}}}
    group: {workers: {max: 2, cores: 2, image: linux, nics: {main: {subnet: old}}}}
  managed:
    database: {main: {engine: postgres, version: 16, subnets: [apps, nodes], firewall: wall}}
    cluster: {main: {version: "1.33", subnets: nodes}}
---
title: Each readonly object that is not there is told
blueprint:
  location: {region: {home: {aws: us-west-2}}}
  networking:
    subnet: {old: {readonly: true}}
    balancer: {old: {readonly: true, scope: public}}
    firewall: {old: {readonly: true}, ours: {rules: [{from: networking.subnet.old, to: self}]}}
    route: {old: {readonly: true}}
  security: {secret: {old: {readonly: true}}}
  compute:
    image: {old: {readonly: true}}
    vm: {old: {readonly: true}, new: {cores: 2, image: old, nics: {main: {firewall: ours}}}}
    group: {old: {readonly: true}}
    function: {old: {readonly: true}}
  managed:
    database: {old: {readonly: true, engine: mysql}, unsaid: {readonly: true}}
    cluster: {old: {readonly: true}}
---
title: Nor can a subnet be used whose network cannot be read
venue: {add: [{kind: aws.subnet, id: subnet-1, fields: {vpc: vpc-1, range: 10.0.0.0/24, zone: us-west-2b}, tags: {Name: old}}]}
blueprint:
  location: {region: {home: {aws: us-west-2}}}
  networking: {subnet: {old: {readonly: true}}}
---
title: When they are there they are read
venue:
  add:
    - {kind: aws.vpc, id: vpc-1, fields: {range: 10.0.0.0/16}}
    - {kind: aws.security_group, id: sg-1, fields: {vpc: vpc-1, name: old}}
    - {kind: aws.database, id: old, fields: {name: old, engine: mysql, host: db.example, port: 3306}}
    - {kind: aws.cluster, id: old, fields: {name: old, url: "https://cluster.example"}}
    - {kind: aws.function, id: old, fields: {name: old}}
    - {kind: aws.scaling_group, id: old, fields: {name: old}}
blueprint:
  location: {region: {home: {aws: us-west-2}}}
  networking: {subnet: {old: {readonly: true}}, firewall: {old: {readonly: true}}}
  compute: {group: {old: {readonly: true}}, function: {old: {readonly: true}}}
  managed: {database: {old: {readonly: true}}, cluster: {old: {readonly: true}}}
  storage:
    disk:
      reader: {size: 1 GB, tags: {read: ((managed.database.old.host)) ((managed.cluster.old.url)) ((compute.function.old.name)) ((networking.firewall.old.id))}}
