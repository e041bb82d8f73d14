provider: gcp
parts:
  - &marks '{"tranche-owner": "shop"}'
  - &labels {tranche-owner: shop}
  - &vm {id: $P/zones/z/instances/vm}
  - &nic {name: nic0, fingerprint: f, aliasIpRanges: [{ipCidrRange: 10.0.0.8/32, subnetworkRangeName: theirs}], accessConfigs: [{name: a, natIP: 192.0.2.1}]}
  - &running {status: RUNNING, labels: *labels, networkInterfaces: [*nic]}
  - &listed {aliases: [[10.0.0.8/32]], public_ips: [192.0.2.1], external: [ephemeral]}
  - &group {id: $P/regions/r/instanceGroupManagers/g}
  - &member {labels: {tranche-member: a}, tags: {fingerprint: f, items: [old]}}
  - &instances
    items:
      zones/z:
        instances: [{<<: *member, selfLink: $P/zones/z/instances/a}, {<<: *member, selfLink: $P/zones/z/instances/b}, {<<: *member, selfLink: $P/zones/z/instances/c}, {selfLink: $P/zones/z/instances/d}, {}]
  - &roll
    managedInstances:
      - {instance: $P/zones/z/instances/a, instanceStatus: RUNNING}
      - {instance: $P/zones/z/instances/b, instanceStatus: RUNNING}
      - {instance: $P/zones/z/instances/c, instanceStatus: STAGING}
      - {lastAttempt: {errors: {errors: [message: No room.]}}}
      - {}
  - &ourGroup {description: *marks, region: r, instanceTemplate: t}
  - &scaler {description: *marks, region: r, target: $P/regions/r/instanceGroupManagers/g, autoscalingPolicy: {minNumReplicas: 3}}
replies:
  /aggregated/: {}
cases:
  - title: A new alias keeps what others set on the old ones
    <<: *vm
    update: instance
    live: *listed
    wanted: {aliases: [[10.0.0.8/32, 10.0.0.9/32]]}
    replies: &isRunning {GET*instances/vm: *running, GET*addresses/a: {address: 192.0.2.2}}
  - {title: Aliases that are there need no call, <<: *vm, update: instance, live: {aliases: [[10.0.0.8/32]], public_ips: [192.0.2.1]}, wanted: {aliases: [[10.0.0.8/32]]}, replies: *isRunning}
  - {title: Aliases that changed since the listing stop the update, <<: *vm, update: instance, wanted: {aliases: []}, replies: *isRunning}
  - {title: So does a public address, <<: *vm, update: instance, live: {<<: *listed, public_ips: []}, wanted: {aliases: []}, replies: *isRunning}
  - {title: The old public address goes before the new one comes, <<: *vm, update: instance, live: *listed, wanted: {external: [$P/regions/r/addresses/a]}, polls: 1, replies: {<<: *isRunning, /operations/: {status: DONE}}}
  - {title: A VM is stopped, <<: *vm, update: instance, wanted: {running: false}, replies: *isRunning}
  - {title: So is a suspended one for a new type, <<: *vm, update: instance, wanted: {type: e2-small}, replies: {GET: {<<: *running, status: SUSPENDED}}}
  - {title: A tag that someone else gave is not doubled, <<: *vm, update: instance, wanted: {network_tags: [web]}, replies: {GET: {<<: *running, tags: {items: [web]}}}}
  - {title: A busy VM is not changed, <<: *vm, update: instance, wanted: {running: false}, replies: {GET: {<<: *running, status: STOPPING}}}
  - {title: A VM waits for its address, create: instance, wanted: &newVm {name: vm, zone: z, type: t, migrates: false, nics: [{}], external: [$P/regions/r/addresses/a]}, replies: {GET: {}}}
  - {title: And is made with it, create: instance, wanted: *newVm, replies: *isRunning}
  - title: A VM's placement and address are looked up, and may be unknown
    list: instance
    replies:
      aggregated/instances: {items: {zones/z: {instances: [{<<: *running, selfLink: $P/zones/z/instances/vm, labels: {<<: *labels, tranche-member: a}, resourcePolicies: [p]}]}}}
  - {title: An item with no link fails the listing, list: disk, replies: {aggregated/disks: {items: {zones/z: {disks: [{}]}}}}}
  - {title: So do pages that go round, list: disk, replies: {aggregated/disks: {nextPageToken: a}}}
  - {title: And a partial success, list: disk, replies: {aggregated/disks: {warning: {code: PARTIAL_SUCCESS}}}}
  - {title: A disk that is large enough only gets its labels, update: disk, id: $P/zones/z/disks/d, wanted: {size: 1}, set: {a: b}, replies: {GET: {labels: *labels, sizeGb: "2"}}}
  - {title: A disk is attached, create: disk_attachment, wanted: &attached {instance: $P/zones/z/instances/vm, disk: d}}
  - {title: One that is not attached needs no detaching, delete: disk_attachment, live: *attached, replies: {GET: {disks: [source: other]}}}
  - {title: A reply with no operation may have been accepted, delete: network, id: $P/global/networks/n, replies: {DELETE: {}}}
  - {title: Nor is one elsewhere asked about, delete: network, id: $P/global/networks/n, replies: {DELETE: {name: ../op}}}

  - {title: A template for public VMs, create: template, wanted: {name: t, region: r, subnetwork: s, public: true, image: i}}
  - {title: A group is made with its health check, create: group, wanted: {name: g, region: r, health_check: h, port: 80}}
  - title: Its running VMs get the tags of its template
    <<: *group
    update: group
    live: {template: t, network_tags: [new]}
    wanted: {alike: true}
    replies: &members {"GET*Managers/g ": *ourGroup, aggregated/instances: *instances, listManagedInstances: *roll}
  - {title: A new health check is patched in, <<: *group, update: group, live: {template: t}, wanted: {health_check: h}, replies: *members}
  - title: A new port keeps others' named ports
    <<: *group
    update: group
    wanted: {port: 81}
    replies: {GET: {<<: *ourGroup, name: g, namedPorts: [{name: http, port: 80}, {name: theirs, port: 1}]}}
  - title: The VMs of all our groups are listed once
    list: group
    replies:
      <<: *members
      aggregated/instanceGroupManagers:
        items:
          regions/r:
            instanceGroupManagers:
              - {<<: *ourGroup, selfLink: $P/regions/r/instanceGroupManagers/g, instanceTemplate: $P/regions/r/instanceTemplates/t}
              - {<<: *ourGroup, selfLink: $P/regions/r/instanceGroupManagers/lost}
              - {<<: *ourGroup, selfLink: $P/regions/r/instanceGroupManagers/bare, instanceTemplate: ""}
              - {selfLink: $P/regions/r/instanceGroupManagers/theirs, region: r}
      instanceTemplates/t: {properties: {tags: {items: [new]}}}
  - title: An autoscaler with too few VMs tells why
    list: autoscaler
    replies:
      aggregated/autoscalers:
        items:
          regions/r:
            autoscalers:
              - {<<: *scaler, selfLink: refused}
              - {<<: *scaler, selfLink: slow, target: $P/regions/r/instanceGroupManagers/h}
              - {<<: *scaler, selfLink: broken, status: ERROR}
              - {<<: *scaler, selfLink: aimless, target: ""}
              - {selfLink: theirs, region: r}
      g/listManagedInstances: *roll

  - title: A zone that refuses a type does not offer it
    list: offering
    filter: e2-small
    replies:
      "/zones ": {items: [name: us-west1-a, name: us-west1-b, name: us-west1-ai1a, name: us-west10-a]}
      us-west1-a/machineTypes: 400 invalid
  - {title: A type that none can have is not asked for, list: offering, filter: a/b}
  - {title: The project's own image is read by its short name, list: image, filter: global/images/i, replies: {GET: {status: READY, architecture: ARM64}}}
  - {title: There may be none, list: image, filter: global/images/i}
  - title: A quota has the request for its own region
    list: quota
    access: &contact {spec: {quota: {contactEmail: a@example.test}}}
    replies:
      regions/us-west1:
        quotas: [{metric: CPUS, limit: 8}, {metric: INSTANCES, limit: 8}, {metric: N2_CPUS, limit: 8}, {metric: STATIC_ADDRESSES, limit: -1}, {metric: NETWORKS, limit: 1}]
      quotaPreferences:
        quotaPreferences:
          - {service: other}
          - &asked {name: a/asked, service: compute.googleapis.com, quotaId: CPUS-per-project-region, dimensions: {region: us-west1}, quotaConfig: {preferredValue: "16"}}
          - {<<: *asked, dimensions: {region: us-east1}, reconciling: true}
          - {<<: *asked, quotaId: INSTANCES-per-project-region, reconciling: true}
          - {<<: *asked, quotaId: N2-CPUS-per-project-region, quotaConfig: {preferredValue: "8", grantedValue: "8"}}
  - {title: A higher one is asked for, raise: quota, id: vcpus, live: {word: CPUS-per-project-region}, access: *contact}
  - {title: Which needs a contact, raise: quota}
