title: Start
provider: gcp
quiet: true
blueprint:
  location: {region: {home: {gcp: us-west1}}}
  networking:
    network: {core: {range: 10.0.0.0/16}}
    subnet: {apps: {range: 10.0.1.0/24}}
  storage: {disk: {data: {size: 10 GB}}}
  compute: {image: {linux: {os: debian-12}}}
---
title: A new VM leaves a full zone, unless its zone or a disk holds it
soldOut: {"e2-small in us-west1, zone us-west1-a": true}
edit:
  compute:
    vm:
      moves: {image: linux, venue: &size {gcp: {machine_type: e2-small}}, disks: {own: {size: 10 GB}}}
      zoned: {image: linux, venue: *size, zone: 1}
      stored: {image: linux, venue: *size, disks: {data: {disk: data}}}
---
title: A group in one zone, of a custom type and an image of the project
edit:
  compute:
    image: {own: {venue: {gcp: {image: family/own}}}}
    group: {workers: {max: 2, zone: 2, image: own, venue: {gcp: {machine_type: e2-custom-2-4096}}}}
---
title: A function in Node.js, with a secret
quiet: true
edit:
  security: {secret: {key: {value: k}}}
  compute: {function: {hello: {runtime: nodejs22, code: x, access: [key]}}}
---
title: What GCP refuses
edit:
  networking:
    service: {web: {port: 80, protocol: http, health_check: {healthy_responses: "100-199,204"}}}
    balancer: {edge: {scope: private}}
  compute:
    image: {pinned: {os: debian-12, version: "1"}}
    vm:
      moves: {venue: {gcp: {machine_type: c4-standard-2}}, disks: null}
      slow: {image: linux, venue: {gcp: {machine_type: c4-standard-2}}, disks: {d: {size: 10 GB, type: hdd}}}
      zoned: {nics: {main: {provides: web}}}
      shouted: {image: linux, venue: {gcp: {machine_type: E2}}}
    group:
      giant: {max: 1, cores: 4000, image: linux}
      blind: {max: 1, cores: 2, image: pinned}
  managed: {database: {old: {engine: mysql, version: "5.6", subnets: apps}}}
