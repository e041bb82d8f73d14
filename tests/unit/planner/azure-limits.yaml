title: Start
provider: azure
quiet: true
blueprint:
  location: {region: {home: {azure: westus2}}}
  networking:
    network: {core: {range: 10.0.0.0/16}}
    subnet: {apps: {range: 10.0.1.0/24}}
  storage: {disk: {data: {size: 1 GB}}}
  compute: {image: {linux: {os: debian-12}}}
---
title: A new VM leaves a full region for the first zone with room
soldOut: {Standard_B2s in westus2: true, "Standard_B2s in westus2, zone 1": true}
edit: {compute: {vm: {moves: {image: linux, venue: {azure: {vm_size: Standard_B2s}}, disks: {own: {size: 1 GB}}}}}}
---
title: Unless its zone, its placement or a disk holds it
soldOut: {Standard_B2s in westus2: true, "Standard_B2s in westus2, zone 1": true}
edit:
  compute:
    vm:
      zoned: {image: linux, venue: &size {azure: {vm_size: Standard_B2s}}, zone: 1}
      placed: {image: linux, venue: *size, placement: spread}
      stored: {image: linux, venue: *size, disks: {data: {disk: data}}}
      joined: {image: linux, venue: {azure: {vm_size: Standard_B2s, availability_set: {name: set}}}}
---
title: A route to an appliance, and to a gateway
edit:
  networking:
    route:
      appliance: {to: 192.168.0.0/24, via: 10.0.1.9}
      office: {to: 192.168.1.0/24, via: /subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworkGateways/vpn}
---
title: What Azure refuses of VMs
edit:
  networking:
    network: {other: {range: 10.1.0.0/16}}
    subnet: {apps: {network: core}, far: {network: other, range: 10.1.0.0/24}}
    route: {appliance: {subnet: apps}, office: {subnet: apps, via: 10.0.0.0/8}}
  compute:
    image: {windows: {os: windows-2022}, partial: {publisher: a, product: b}, bare: {publisher: a}}
    vm:
      moves: null
      zoned: null
      placed: null
      stored: null
      joined: null
      split: {cores: 2, image: linux, nics: {a: {subnet: apps}, b: {subnet: far}}}
      short: {cores: 2, image: windows, nics: &apps {main: {subnet: apps}}, configure: {admin: {username: ada, password: Aa1-567}}}
      key: {cores: 2, image: linux, nics: *apps, configure: {admin: {username: ada, public_key: ecdsa-sha2-nistp256 AAAA}}}
      both: {cores: 2, image: linux, nics: *apps, placement: together, venue: {azure: {availability_set: {name: set}}}}
    group:
      giant: {max: 1, cores: 4000, image: linux, nics: *apps}
      blind: {max: 1, cores: 2, image: partial, nics: *apps}
---
title: And of databases and clusters
edit:
  networking: {subnet: {apps: {scope: private-with-internet}}}
  managed:
    database:
      long: {engine: postgres, version: 16, subnets: apps, backup_days: 99}
      odd: {engine: postgres, version: 16, subnets: apps, venue: {azure: {sku: Basic}}}
    cluster: {main: {version: "1.33", subnets: apps, pools: {giant: {cores: 4000}, odd: {venue: {azure: {vm_size: Odd}}}}}}
---
title: A group of Windows VMs in one zone gets its key by a script
edit:
  compute:
    image: {windows: {publisher: MicrosoftWindowsServer, product: WindowsServer, sku: own, version: 1.2.3}}
    group: {desks: {max: 2, cores: 2, zone: 2, image: windows, configure: {admin: {username: ada, public_key: ssh-ed25519 AAAA}}}}
---
title: A function in Node.js, with a name of its own and a secret
quiet: true
edit:
  security: {secret: {key: {value: k}}}
  compute: {function: {hello: {name: hello-shop, runtime: nodejs22, code: x, access: [key]}}}
---
title: A network with no free range has no room for a balancer or a database
blueprint:
  location: {region: {home: {azure: westus2}}}
  networking:
    network: {full: {range: 10.2.0.0/24}}
    subnet: {all: {range: 10.2.0.0/24}}
    balancer: {edge: {scope: private}}
  managed: {database: {main: {engine: postgres, version: 16, subnets: all}}}
