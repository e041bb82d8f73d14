provider: azure
parts:
  - &tags {tranche-owner: shop}
  - &ours {tags: *tags}
  - &vm {id: $C/virtualmachines/vm}
  - &set {id: $C/virtualmachinescalesets/s}
  - &wiring {subnet: subnet, security_group: nsg, application_groups: [asg], pools: [$N/applicationgateways/gw/backendaddresspools/p], public: true}
  - &nics
    networkInterfaceConfigurations:
      - properties:
          networkSecurityGroup: {id: nsg}
          ipConfigurations:
            - properties:
                subnet: {id: subnet}
                applicationSecurityGroups: [id: asg]
                applicationGatewayBackendAddressPools: [id: $N/applicationgateways/gw/backendaddresspools/p]
                publicIPAddressConfiguration: {}
  - &members
    value:
      - {id: $C/m/like, properties: {networkProfileConfiguration: *nics}}
      - {id: $C/m/failed, properties: {networkProfileConfiguration: *nics, provisioningState: Failed}}
      - {id: $C/m/stray, properties: {networkProfileConfiguration: {}}}
      - {id: $C/m/going, properties: {networkProfileConfiguration: {}, provisioningState: Deleting}}
      - {id: $C/m/new}
  - &async {http: 202, headers: {azure-asyncoperation: "https://127.0.0.1/operation"}}
replies:
  0/providers/: {value: []}
cases:
  - title: A VM logs in by key alone, from a community's image
    create: vm
    wanted: &newVm {group: $G, name: vm, username: u, public_key: k, image: /CommunityGalleries/g/images/i}
  - {title: "Or by both, from a shared one", create: vm, wanted: {<<: *newVm, password: p, image: /SharedGalleries/g/images/i}}
  - {title: Windows takes no key, create: vm, wanted: {<<: *newVm, password: p, windows: true, image: own}}
  - title: Only our VMs' power is read, and the nodes of clusters are not listed
    list: vm
    replies:
      "Compute/virtualMachines ":
        value:
          - {id: $S/resourcegroups/tranche-nodes-1/providers/microsoft.compute/virtualmachines/node, tags: *tags}
          - id: $C/virtualmachines/theirs
            resources: [id: $C/virtualmachines/theirs/extensions/agent, id: $C/virtualmachines/theirs/extensions/tranche]
            properties: {storageProfile: {dataDisks: [{lun: 1, deleteOption: Delete, toBeDetached: true}]}}
          - {id: $C/virtualmachines/a, tags: *tags}
          - {id: $C/virtualmachines/b, tags: *tags}
          - {id: $C/virtualmachines/c, tags: *tags, properties: {provisioningState: Updating}}
          - {id: $C/virtualmachines/d, tags: *tags}
      statusOnly=true:
        value:
          - {id: $C/virtualmachines/a, properties: {instanceView: {statuses: [code: PowerState/stopping]}}}
          - {id: $C/virtualmachines/b, properties: {instanceView: {statuses: [code: PowerState/deallocating, code: ProvisioningState/failed]}}}
          - {id: $C/virtualmachines/d, properties: {instanceView: {statuses: [code: ProvisioningState/failed]}}}
  - {title: A running VM is stopped for new interfaces, <<: *vm, update: vm, wanted: &moreNics {other_interfaces: [b]}, live: {interface: a}}
  - {title: Which may take a while, <<: *vm, update: vm, wanted: *moreNics, replies: {/deallocate: *async}}
  - title: Then it gets them, and is started
    <<: *vm
    update: vm
    live: {interface: a}
    wanted: {<<: *moreNics, running: true}
    replies:
      GET*machines/vm: *ours
      statusOnly=true: {value: [{<<: *vm, properties: {instanceView: {statuses: [code: PowerState/deallocated]}}}]}
  - {title: A new size starts nothing, <<: *vm, update: vm, wanted: {size: s}, replies: {GET: {tags: *tags, etag: e}}}
  - {title: An ETag that would start a header is not sent, <<: *vm, update: vm, wanted: {size: s}, replies: {GET: {tags: *tags, etag: "e\nA: b"}}}
  - title: A disk is attached beside the others
    create: disk_attachment
    wanted: &attachment {vm: $C/virtualmachines/vm, disk: d, lun: 1}
    replies: &oneDisk {GET: {properties: {storageProfile: {dataDisks: [{lun: 0, managedDisk: {id: other}}]}}}}
  - {title: Not in a place that is taken, create: disk_attachment, wanted: {<<: *attachment, lun: 0}, replies: *oneDisk}
  - {title: Nor twice, create: disk_attachment, wanted: {<<: *attachment, disk: other}, replies: *oneDisk}
  - {title: One that is not attached needs no detaching, delete: disk_attachment, live: *attachment, replies: *oneDisk}
  - title: A system disk is listed only if it is loose and not ours
    list: disk
    replies: {Compute/disks: {value: [{id: $C/disks/loose, properties: {osType: Linux}}, {id: $C/disks/ours, properties: {osType: Linux}, tags: *tags}]}}
  - {title: An extension goes where its VM is, create: extension, wanted: {vm: $C/virtualmachines/vm, command: c}, replies: {"machines/vm ": {location: eastus}}}
  - {title: It is deleted, delete: extension, id: $C/e, replies: {GET: {}}}
  - {title: Or left to go with a VM that is stopped, delete: extension, id: $C/e, replies: {GET: {}, DELETE: 409 OperationNotAllowed}}

  - title: A scale set is made with all that it can have
    create: scale_set
    wanted: {<<: *wiring, group: $G, name: s, image: "a:b:c:d", disks: [0 8 Premium_LRS], identities: [i], windows: true, password: p, probe: http 80 5 /up, command: c}
  - title: An update keeps others' extensions, and sends no password
    <<: *set
    update: scale_set
    live: {subnet: subnet, probe: tcp 80 5}
    wanted: {size: s, alike: true}
    replies: {GET: {tags: *tags, properties: {virtualMachineProfile: {extensionProfile: {extensions: [name: theirs, name: tranche-health, name: tranche]}}}}}
  - {title: Unless that changes, <<: *set, update: scale_set, wanted: {password: p, custom_data: null}, replies: &bareSet {GET: {tags: *tags, properties: {virtualMachineProfile: {}}}}}
  - {title: Or the key, <<: *set, update: scale_set, wanted: {public_key: k}, replies: *bareSet}
  - title: Members that differ from their set, or have failed, are written again
    <<: *set
    update: scale_set
    live: *wiring
    wanted: {alike: true}
    replies: {GET: *ours, GET*/s/virtualMachines: *members}
  - title: The members of our sets are read
    list: scale_set
    replies:
      Compute/virtualMachineScaleSets:
        value:
          - {id: $C/virtualmachinescalesets/theirs, properties: {virtualMachineProfile: {storageProfile: {imageReference: {id: /Image}}, extensionProfile: {extensions: [&probe {name: tranche-health, properties: {settings: {protocol: tcp, port: 80, intervalInSeconds: 5}}}]}}}}
          - {id: $C/virtualmachinescalesets/going, tags: *tags, properties: {provisioningState: Deleting, automaticRepairsPolicy: {enabled: true}, virtualMachineProfile: {extensionProfile: {extensions: [*probe]}}}}
          - <<: *set
            tags: *tags
            properties:
              provisioningState: Updating
              automaticRepairsPolicy: {enabled: true}
              virtualMachineProfile:
                networkProfile: *nics
                storageProfile: {imageReference: {publisher: A, offer: B, sku: c, version: d}, dataDisks: [{lun: 0, diskSizeGB: 8, managedDisk: {storageAccountType: Premium_LRS}}]}
                extensionProfile: {extensions: [{name: tranche-health, properties: {settings: {protocol: http, port: 80, intervalInSeconds: 5, requestPath: /up}}}]}
      GET*/s/virtualMachines: *members
  - title: The target is that of the rule which adds VMs for their CPU
    list: autoscale
    replies:
      autoscalesettings:
        value:
          - id: $G/providers/microsoft.insights/autoscalesettings/a
            properties:
              profiles:
                - capacity: {minimum: "1", maximum: "3"}
                  rules:
                    - {metricTrigger: {metricName: Percentage CPU, threshold: 60}, scaleAction: {direction: Increase}}
                    - {metricTrigger: {metricName: Percentage CPU, threshold: 30}, scaleAction: {direction: Decrease}}
                    - {metricTrigger: {metricName: Network In, threshold: 1}, scaleAction: {direction: Increase}}

  - {title: "A community's image is read in the region, without its version", list: image, filter: /CommunityGalleries/g/images/i/versions/1, replies: &image {"GET*/images/i ": {properties: {osType: Windows, architecture: Arm64}}}}
  - {title: So is a shared one, list: image, filter: /SharedGalleries/g/images/i, replies: *image}
  - {title: A gallery's is read by its id, list: image, filter: $C/galleries/g/images/i, replies: *image}
  - {title: So is a managed one, list: image, filter: $C/images/i, replies: *image}
  - {title: Any other id is no image, list: image, filter: $C/disks/d}
  - {title: Nor is an id that climbs, list: image, filter: $C/images/../i}
  - {title: Nor a name that is no URN, list: image}
  - {title: An image with no version is absent, list: image, filter: "a:b:c:latest", replies: {skus/c/versions: {raw: "[]"}}}
  - {title: But not if the reply is no list, list: image, filter: "a:b:c:latest"}
  - title: A size has its first entry's zones, less those that are restricted
    list: size
    replies:
      Microsoft.Compute/skus:
        value:
          - {resourceType: virtualMachines}
          - name: s
            resourceType: virtualMachines
            locationInfo: [{location: West US, zones: ["9"]}, {location: East US, zones: ["1", "2"]}, {location: eastus, zones: ["3"]}]
            restrictions: [{type: Zone, restrictionInfo: {zones: ["2", "7"]}}]
  - title: A quota with no limit is left out, and an invalid request is denied
    list: quota
    replies:
      Compute/*/usages: {value: [{name: {value: cores}, limit: 4}, {name: {value: virtualMachines}, limit: -1}]}
      Network/*/usages: 404 NotFound
      /quotaRequests: {value: [properties: {provisioningState: Invalid, value: [{name: {value: cores}, limit: {value: 8}}]}]}
