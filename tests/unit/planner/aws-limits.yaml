title: A route to each sort of next hop
blueprint:
  location: {region: {home: {aws: us-west-2}}}
  networking:
    network: {core: {range: 10.0.0.0/16}}
    subnet: {apps: {range: 10.0.1.0/24, zone: 1}, data: {range: 10.0.2.0/24, zone: 2}}
    route:
      gateway: {subnet: apps, to: 192.168.1.0/24, via: igw-1}
      nat: {subnet: apps, to: 192.168.2.0/24, via: nat-1}
      instance: {subnet: apps, to: 192.168.3.0/24, via: i-1}
---
title: What AWS refuses
edit:
  networking:
    network: {other: {range: 10.1.0.0/16}}
    subnet: {apps: {network: core}, data: {network: core}, far: {network: other, range: 10.1.0.0/24, zone: 1}}
    route: {inner: {subnet: apps, to: 10.0.2.0/24, via: tgw-1}}
  compute:
    image: {linux: {os: debian-12}, windows: {os: windows-2022}}
    vm:
      split: {cores: 2, image: linux, nics: {a: {subnet: apps}, b: {subnet: far}}}
      script: {cores: 2, image: windows, nics: {main: {subnet: apps}}, configure: {userdata: {type: powershell, content: </powershell>}}}
    group:
      giant: {max: 1, cores: 4000, image: linux, nics: {main: {subnet: apps}}}
      astray: {max: 1, cores: 2, image: linux, zone: 2, nics: {main: {subnet: apps}}}
---
title: An autoscaler's chart must be one that gets its role
edit:
  networking: {subnet: {apps: {scope: private-with-internet}, data: {scope: private-with-internet}}}
  managed: {cluster: {main: {version: "1.33", subnets: [apps, data], pools: {general: {min: 1, max: 3}}}}}
  software:
    chart:
      other: {chart: "https://charts.example/other", version: 1.0.0, cluster: main}
      scaler: {chart: "https://kubernetes.github.io/autoscaler/cluster-autoscaler", version: 1.0.0, namespace: elsewhere, cluster: main}
---
title: RDS takes no name that begins with a digit
quiet: true
edit: {managed: {database: {1st: {engine: postgres, version: 16, subnets: [apps, data]}}}}
---
title: A protected database is not deleted
venue: {edit: {managed.database.1st: {fields: {protected: true}}}}
edit: {managed: null}
---
title: Of a readonly network's NAT gateways, the first that is near and works is used
venue:
  edit: {managed.database.1st: {fields: {protected: false}}}
  add:
    - {kind: aws.vpc, id: vpc-1, fields: {range: 10.8.0.0/16}, tags: {Name: shared}}
    - {kind: aws.subnet, id: subnet-a, fields: {vpc: vpc-1, range: 10.8.0.0/24, zone: us-west-2a}}
    - {kind: aws.subnet, id: subnet-b, fields: {vpc: vpc-1, range: 10.8.1.0/24, zone: us-west-2b}}
    - {kind: aws.subnet, id: subnet-x, fields: {vpc: vpc-2, range: 10.9.1.0/24, zone: us-west-2b}}
    - {kind: aws.nat_gateway, id: nat-1-lost, fields: {subnet: gone, address: a}}
    - {kind: aws.nat_gateway, id: nat-2-foreign, fields: {subnet: subnet-x, address: a}}
    - {kind: aws.nat_gateway, id: nat-3-private, fields: {subnet: subnet-b}}
    - {kind: aws.nat_gateway, id: nat-4-far, fields: {subnet: subnet-a, address: a}}
    - {kind: aws.nat_gateway, id: nat-5-near, fields: {subnet: subnet-b, address: a}}
    - {kind: aws.nat_gateway, id: nat-6-near, fields: {subnet: subnet-b, address: a}}
edit:
  managed: null
  networking:
    network: {shared: {readonly: true}}
    subnet: {apps: {network: core}, data: {network: core}, guest: {network: shared, range: 10.8.9.0/24, zone: 2, scope: private-with-internet}}
