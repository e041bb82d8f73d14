title: What rests on a network that is not there adds no fault of its own
provider: gcp
blueprint:
  location: {region: {home: {gcp: us-west1}}}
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
  storage: {disk: {data: {size: 10 GB}}}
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
  location: {region: {home: {gcp: us-west1}}}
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
title: Nor can a subnet be used whose network is elsewhere, or a database that has no address
venue:
  add:
    - {kind: gcp.subnetwork, id: s, region: "", fields: {name: old, region: us-west1, network: net, range: 10.0.0.0/24}}
    - {kind: gcp.database, id: d, region: "", fields: {name: old, region: us-west1, attachment: a, port: 3306}}
    - {kind: gcp.network, id: made, region: "", fields: {name: made, range: 10.9.0.0/16}}
blueprint:
  location: {region: {home: {gcp: us-west1}}}
  networking: {network: {made: {readonly: true, range: 10.8.0.0/16}}, subnet: {old: {readonly: true}}}
  managed: {database: {old: {readonly: true}}}
---
title: When they are there they are read
venue:
  add:
    - {kind: gcp.network, id: net, region: "", fields: {name: net}}
    - {kind: gcp.forwarding_rule, id: e, region: "", fields: {name: e, region: us-west1, service: a, ip: 10.0.0.9}}
    - {kind: gcp.database, id: p, region: "", fields: {name: peered, region: us-west1, host: 10.1.0.3}}
    - {kind: gcp.cluster, id: c, region: "", fields: {name: old, region: us-west1, url: "https://cluster.example"}}
    - {kind: gcp.function, id: f, region: "", fields: {name: old, region: us-west1, url: "https://function.example"}}
    - {kind: gcp.group, id: g, region: "", fields: {name: old, region: us-west1}}
blueprint:
  location: {region: {home: {gcp: us-west1}}}
  networking: {network: {made: {readonly: true}}, subnet: {old: {readonly: true}}}
  compute: {group: {old: {readonly: true}}, function: {old: {readonly: true}}}
  managed: {database: {old: {readonly: true}, peered: {readonly: true}}, cluster: {old: {readonly: true}}}
  storage:
    disk:
      reader:
        size: 10 GB
        tags: {old: ((managed.database.old.host)), peered: ((managed.database.peered.host)), range: ((networking.network.made.range))}
