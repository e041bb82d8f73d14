title: What rests on a network that is not there adds no fault of its own
provider: azure
blueprint:
  location: {region: {home: {azure: westus2}}}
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
  location: {region: {home: {azure: westus2}}}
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
title: Nor can a subnet be used whose network cannot be read, or a store that is not there
venue: {add: [{kind: azure.subnet, id: /g/net/old, region: "", fields: {name: old, network: /g/net, location: westus2, range: 10.0.1.0/24}}]}
blueprint:
  location: {region: {home: {azure: westus2}}}
  networking: {subnet: {old: {readonly: true}}}
  storage:
    blobstore:
      named: {readonly: true, venue: {azure: {storage_account_name: lost}}}
      malformed: {readonly: true, venue: {azure: {id: /g/store}}}
      gone: {readonly: true, venue: {azure: {id: /subscriptions/s/resourceGroups/g/providers/Microsoft.Storage/storageAccounts/store/blobServices/default/containers/gone}}}
---
title: Or anything in a folder that is not there
blueprint:
  location: {region: {home: {azure: westus2}}, folder: {lost: {readonly: true}}}
  networking: {network: {core: {range: 10.0.0.0/16}}, subnet: {apps: {range: 10.0.1.0/24}}}
  storage: {blobstore: {files: {}, named: {venue: {azure: {storage_account_name: named}}}}}
  compute: {image: {linux: {os: debian-12}}, vm: {web: {cores: 2, image: linux}}}
---
title: When they are there they are read, and a readonly folder tells namesakes apart
venue:
  add:
    - {kind: azure.group, id: /g, region: "", fields: {name: platform, location: westus2}}
    - {kind: azure.network, id: /g/net, region: "", fields: {name: net, group: /g, location: westus2, range: 10.0.0.0/16}}
    - {kind: azure.subnet, id: /g/net/older, region: "", fields: {name: older, network: /g/net, location: westus2, range: 10.0.2.0/24, table: t}}
    - {kind: azure.mysql, id: /g/db, region: "", fields: {name: old, group: /g, location: westus2, engine: mysql, host: db.example}}
    - {kind: azure.mysql, id: /h/db, region: "", fields: {name: old, group: /h, location: westus2, engine: mysql, host: other.example}}
    - {kind: azure.cluster, id: /g/aks, region: "", fields: {name: old, location: westus2, url: "https://cluster.example"}}
    - {kind: azure.function_app, id: /g/app, region: "", fields: {name: old, location: westus2, host: app.example}}
    - {kind: azure.scale_set, id: /g/set, region: "", fields: {name: old, location: westus2}}
    - {kind: azure.address, id: /g/ip, region: "", fields: {name: ip, public_ip: 203.0.113.9}}
    - {kind: azure.gateway, id: /g/edge, region: "", fields: {name: old, location: westus2, scope: public, address: /g/ip, listeners: [80 http pool]}}
    - {kind: azure.interface, id: /g/nic, region: "", fields: {name: nic, private_ips: [10.0.1.4], addresses: [/g/ip]}}
    - {kind: azure.vm, id: /g/vm, region: "", fields: {name: old, location: westus2, interface: /g/nic}}
    - {kind: azure.vm, id: /g/bare, region: "", fields: {name: bare, location: westus2}}
blueprint:
  location: {region: {home: {azure: westus2}}, folder: {platform: {readonly: true}}}
  networking: {subnet: {old: {readonly: true}, older: {readonly: true}}, balancer: {old: {readonly: true}}}
  compute: {vm: {old: {readonly: true}, bare: {readonly: true}}, group: {old: {readonly: true}}, function: {old: {readonly: true}}}
  managed: {database: {old: {readonly: true, engine: mysql, folder: platform}}, cluster: {old: {readonly: true}}}
  storage:
    disk:
      reader:
        size: 1 GB
        tags:
          read: ((managed.database.old.host)) ((managed.cluster.old.url)) ((networking.balancer.old.url)) ((compute.vm.old.public_address))
---
title: A cluster in a readonly subnet leaves by that subnet's way
edit:
  managed:
    cluster:
      plain: {version: "1.33", subnets: networking.subnet.old, pools: {p: {venue: {azure: {vm_size: Standard_B4ms}}}}}
      routed: {version: "1.33", subnets: older}
---
title: In a readonly network a balancer needs a subnet to itself, and a subnet needs a NAT gateway
blueprint:
  location: {region: {home: {azure: westus2}}}
  networking:
    network: {net: {readonly: true}}
    subnet: {apps: {range: 10.0.8.0/24, scope: private-with-internet}, doors: {range: 10.0.9.0/29}, data: {range: 10.0.10.0/29}}
    service: {web: {port: 53, protocol: http, health_check: {path: /a b}}}
    balancer:
      homeless: {scope: private}
      crowded: {scope: private, subnets: apps}
      first: {scope: private, subnets: doors}
      second: {scope: private, subnets: doors}
  compute:
    image: {linux: {os: debian-12}}
    vm: {web: {cores: 2, image: linux, nics: {main: {subnet: apps, provides: web}}}}
  managed:
    database:
      crowded: {engine: postgres, version: 16, subnets: apps}
      cramped: {engine: postgres, version: 16, subnets: data}
      late: {engine: postgres, version: 16, subnets: doors}
