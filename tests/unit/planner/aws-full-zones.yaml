title: A subnet that is in use
quiet: true
blueprint:
  location: {region: {home: {aws: us-west-2}}}
  networking:
    network: {core: {range: 10.0.0.0/16}}
    subnet: {apps: {range: 10.0.1.0/24, scope: private-with-internet}}
    protocol: {ssh: {ports: [{port: 22, proto: tcp}]}}
    firewall:
      admin: {rules: [{protocols: ssh, from: apps, to: self}, {protocols: ssh, from: 10.0.255.0/24, to: self}, {from: self, to: core}]}
    service: {web: {port: 80, protocol: http}}
    balancer: {edge: {scope: private}}
  compute:
    image: {linux: {os: debian-12}}
    vm: {old: {image: linux, venue: &small {aws: {instance_type: t3.small}}, nics: {main: {firewall: admin, provides: web}}}}
---
title: New VMs that find its zone full go to an annex, which shares its routes and its place in rules
soldOut: {"t3.small in us-west-2, zone us-west-2a": true}
edit:
  compute: {vm: {new: {count: 2, image: linux, venue: {aws: {instance_type: t3.small}}, disks: {d: {size: 1 GB}}, nics: {main: {provides: web}}}}}
---
title: Those that something holds stay
soldOut: {"t3.small in us-west-2, zone us-west-2a": true}
edit:
  compute:
    vm:
      zoned: {zone: 1, image: linux, venue: &small {aws: {instance_type: t3.small}}}
      pinned: {image: linux, venue: *small, nics: {main: {ips: [private: {address: 10.0.1.99}]}}}
      wide: {image: linux, venue: *small, nics: {a: {}, b: {}}}
    group: {workers: {max: 2, image: linux, venue: *small, nics: {main: {provides: web}}}}
---
title: A route to the subnet would miss the annex
edit: {networking: {route: {inspect: {subnet: apps, to: 10.0.1.0/24, via: old}}}}
---
title: When the VMs have left it, the annex stays
quiet: true
edit: {compute: {vm: {new: null}}}
---
title: A VM that names no type takes another of about its price
soldOut: {"t3a.small in us-west-2, zone us-west-2a": true}
edit: {compute: {vm: {sized: {zone: 1, cores: 2, memory: 2 GB, image: linux}}}}
---
title: A balancer with subnets of its own allows only their zones
soldOut: {"t3.small in us-west-2, zone us-west-2a": true}
edit:
  networking:
    subnet: {third: {range: 10.0.3.0/24, zone: 3}}
    balancer: {edge: {subnets: [apps, third]}}
  compute:
    vm:
      new: {image: linux, venue: &small {aws: {instance_type: t3.small}}, nics: {main: {subnet: apps, provides: web}}}
      old: {nics: {main: {subnet: apps}}}
      zoned: null
      pinned: null
      wide: null
      sized: null
    group: null
