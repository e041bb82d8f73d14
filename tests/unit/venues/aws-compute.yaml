provider: aws
parts:
  - &first {networkInterfaceId: eni-1, attachment: {deviceIndex: 0}, groupSet: [groupId: sg-1], privateIpAddress: 10.0.0.4,
            privateIpAddressesSet: [privateIpAddress: 10.0.0.10, privateIpAddress: 10.0.0.4, privateIpAddress: 10.0.0.9]}
  - &running {instanceId: x, instanceType: t3.small, instanceState: {name: running}, networkInterfaceSet: [*first]}
  - &ours [{Key: tranche-owner, Value: shop}]
  - &member {tagSet: [{key: "aws:autoscaling:groupName", value: g}], networkInterfaceSet: [*first]}
replies:
  DescribeInstances: {reservationSet: [instancesSet: [*running]]}
cases:
  - title: A running VM is stopped for a new type, after its other changes and with fewer addresses
    update: instance
    wanted: {type: t3.large, forwards: true, imds_v2: true, groups: [sg-2], extra_ips: 1}
  - title: A stopped one gets the type and starts, before it gets more addresses
    update: instance
    wanted: {type: t3.large, extra_ips: 3}
    replies: &stopped {DescribeInstances: {reservationSet: [instancesSet: [{<<: *running, instanceState: {name: stopped}}]]}}
  - {title: It stays stopped if that is wanted, update: instance, wanted: {type: t3.large, running: false}, replies: *stopped}
  - {title: One that was stopped by hand is started, update: instance, wanted: {running: true}, replies: *stopped}
  - {title: A stop alone is done at once, update: instance, wanted: {running: false}}
  - {title: What has come about since the listing needs no call, update: instance, wanted: {running: true, imds_v2: false}}
  - title: One that is starting is waited for
    update: instance
    wanted: {type: t3.large}
    replies: {DescribeInstances: {reservationSet: [instancesSet: [{<<: *running, instanceState: {name: pending}}]]}}
  - title: So is one that is stopping
    update: instance
    wanted: {running: true}
    replies: {DescribeInstances: {reservationSet: [instancesSet: [{<<: *running, instanceState: {name: stopping}}]]}}
  - {title: And one with no interface, update: instance, wanted: {running: true}, replies: {DescribeInstances: {reservationSet: [instancesSet: [instanceId: x]]}}}
  - title: One that has gone is left to the next plan
    update: instance
    wanted: {running: true}
    replies: {DescribeInstances: {reservationSet: [instancesSet: [&gone {instanceId: x, instanceState: {name: terminated}}]]}}
  - title: An old token brings back a VM that was deleted
    create: instance
    wanted: {imds_v2: false, extra_ips: 1, profile: ""}
    replies: {RunInstances: {instancesSet: [*gone]}}
  - {title: A create whose reply has no id may have happened, create: instance}
  - {title: A VM takes a while to go, delete: instance}
  - {title: Old tags go before new ones come, update: instance, set: {a: b}, unset: [c]}
  - title: Others' VMs are read for what they use
    list: instance
    replies:
      DescribeInstances:
        reservationSet:
          - instancesSet:
              - {}
              - instanceId: spot
                instanceLifecycle: spot
                subnetId: ""
                rootDeviceName: ""
                cpuOptions: {coreCount: 2, threadsPerCore: 2}
                tagSet: [{key: "eks:cluster-name", value: c}]
                networkInterfaceSet: [{subnetId: subnet-2, attachment: {deviceIndex: 0, networkCardIndex: 1, deleteOnTermination: true}}]
  - title: Interfaces of NAT gateways and of our databases are not listed
    list: network_interface
    replies:
      DescribeNetworkInterfaces:
        networkInterfaceSet:
          - {networkInterfaceId: eni-nat}
          - {networkInterfaceId: eni-ours, description: RDSNetworkInterface, groupSet: [groupName: a-database-0123456789]}
          - {networkInterfaceId: eni-theirs, description: RDSNetworkInterface, groupSet: [groupName: default]}
      DescribeNatGateways: {natGatewaySet: [natGatewayAddressSet: [networkInterfaceId: eni-nat]]}
  - {title: An interface gets new groups, update: network_interface, wanted: {groups: [sg-2]}, replies: {DescribeNetworkInterfaces: {networkInterfaceSet: [*first]}}}
  - {title: An attachment is busy at first, create: interface_attachment, wanted: {interface: eni-1, instance: i-1, index: 1}, replies: {Attach: {attachmentId: a}}}
  - title: An address is held by a VM, an interface or AWS itself
    list: address
    replies:
      DescribeAddresses:
        addressesSet:
          - {allocationId: a1, associationId: s1, networkInterfaceId: eni-1}
          - {allocationId: a2, associationId: s2, networkInterfaceId: eni-2}
          - {allocationId: a3, associationId: s3, networkInterfaceId: eni-3}
      DescribeNetworkInterfaces:
        networkInterfaceSet:
          - {networkInterfaceId: eni-1, attachment: {instanceId: i-1, deleteOnTermination: true}}
          - {networkInterfaceId: eni-2}
          - {networkInterfaceId: eni-3, requesterManaged: true}
  - title: A volume is listed as it will be when its change is over
    list: volume
    replies:
      "DescribeVolumes ": {volumeSet: [{volumeId: v1, size: 1, volumeType: gp3, tagSet: *ours}, {volumeId: v2, size: 1, volumeType: gp3, tagSet: *ours}]}
      DescribeVolumesModifications: {volumeModificationSet: [{volumeId: v1, targetSize: 5}, {volumeId: v2, targetVolumeType: st1}, {volumeId: v3}]}
  - {title: Only what differs is modified, update: volume, live: {type: gp3}, wanted: {size: 5}}
  - {title: A volume is attached, create: volume_attachment, wanted: &attached {volume: v, instance: i, device: /dev/sdf}}
  - {title: And detached, delete: volume_attachment, live: *attached}
  - title: Of images the newest that is available counts, and then the last by name
    list: image
    filter: amazon linux-*
    replies:
      DescribeImages:
        imagesSet:
          - {imageId: a, name: a, creationDate: "2", imageState: available}
          - {imageId: b, name: b, creationDate: "2", imageState: available}
          - {imageId: c, name: c, creationDate: "3", imageState: pending}
  - {title: There may be none, list: image, filter: ami-1}
  - {title: An image that was withdrawn is none, list: image, filter: ami-1, replies: {DescribeImages: 400 InvalidAMIID.Unavailable}}
  - {title: So is one with a bad id, list: image, filter: ami, replies: {DescribeImages: 400 InvalidAMIID.Malformed}}
  - {title: All images are never asked for, list: image}
  - {title: Nor all offerings, list: offering}
  - {title: Nor those of a pattern, list: offering, filter: t3.*}

  - title: A template is made with its disks and script
    create: launch_template
    wanted: {name: t, root_device: /dev/xvda, disks: [/dev/sdf st1 125], user_data: a}
    replies: &templateMade {CreateLaunchTemplate: {launchTemplate: {launchTemplateId: lt}}}
  - {title: Or with neither, create: launch_template, wanted: {name: t}, replies: *templateMade}
  - title: A group has the security groups of all its VMs, and ails if its last launch failed
    list: launch_template
    replies:
      "DescribeLaunchTemplates ": {launchTemplates: [{launchTemplateId: lt, tagSet: *ours}, {launchTemplateId: theirs}]}
      DescribeLaunchTemplateVersions:
        launchTemplateVersionSet:
          - {launchTemplateId: theirs}
          - launchTemplateId: lt
            launchTemplateData:
              userData: YQ==
              blockDeviceMappingSet: [{deviceName: /dev/sdf, ebs: {volumeSize: 125, volumeType: st1}}]
              networkInterfaceSet: [groupSet: {groupId: sg-2}]
      DescribeAutoScalingGroups:
        AutoScalingGroups:
          - {AutoScalingGroupName: g, MinSize: 3, LaunchTemplate: {LaunchTemplateId: lt}, Tags: *ours, Instances: [InstanceType: g5.xlarge, InstanceType: m99.large]}
          - {AutoScalingGroupName: going, Status: Delete in progress, Tags: *ours}
      DescribeScalingActivities: {Activities: [{StatusCode: Failed, StatusMessage: No capacity.}]}
      DescribePolicies:
        ScalingPolicies:
          - {AutoScalingGroupName: theirs}
          - {AutoScalingGroupName: g, PolicyName: theirs}
          - {AutoScalingGroupName: g, PolicyName: tranche-cpu, Enabled: false}
      DescribeInstances: &members
        reservationSet:
          - instancesSet: [*member, {<<: *member, tagSet: [{key: "aws:autoscaling:groupName", value: theirs}]}, {<<: *member, tagSet: []}, {}]
  - title: Or was cancelled
    list: launch_template
    replies:
      DescribeAutoScalingGroups: &short {AutoScalingGroups: [{AutoScalingGroupName: g, MinSize: 1, Tags: *ours}]}
      DescribeScalingActivities: {Activities: [StatusCode: Cancelled]}
  - {title: Otherwise it is busy, list: launch_template, replies: {DescribeAutoScalingGroups: *short}}
  - {title: A group is made without its policy, create: scaling_group, wanted: {name: g, min: 1, target_cpu: 50}}
  - title: Its running VMs get new security groups first
    update: scaling_group
    id: g
    live: {name: g, target_groups: [old, kept]}
    wanted: {groups: [sg-2], min: 2, target_groups: [kept, new], target_cpu: 50}
    replies: {DescribeInstances: *members}
  - {title: Unless they have them, update: scaling_group, live: {name: g, groups: [sg-1]}, wanted: {alike: true}, replies: {DescribeInstances: *members}}
  - {title: A group has its own calls for tags, update: scaling_group, live: {name: g}, marks: {c: d}, set: {a: b}, unset: [c]}
  - {title: Of which it makes only those that it needs, update: scaling_group, live: {name: g}, set: {a: b}}

  - title: Our functions are read one by one, and others' environments are not kept
    list: function
    replies:
      "GET /2015-03-31/functions ":
        Functions:
          - {FunctionName: theirs, State: Failed, Environment: {Variables: {A: b}}}
          - {FunctionName: f1, Role: "arn:aws:iam::1:role/tranche/r"}
          - {FunctionName: f2, Description: Managed by Tranche}
          - {FunctionName: gone, Description: Managed by Tranche}
      "functions/f1 ": {Configuration: {FunctionName: f1, LastUpdateStatus: Failed, LastUpdateStatusReason: Too large.}, Tags: {tranche-owner: shop}}
      "functions/f2 ": {Configuration: {FunctionName: f2, LastUpdateStatus: InProgress}}
      "functions/gone ": 404 ResourceNotFoundException
      /policy: {Policy: '{"Statement": [{"Sid": "tranche-http"}]}'}
  - title: A function whose tags cannot be read fails the listing
    list: function
    replies: &oneFunction
      "GET /2015-03-31/functions ": {Functions: [{FunctionName: f, Description: Managed by Tranche}]}
      "functions/f ": {Configuration: {FunctionName: f}, TagsError: {}}
  - {title: So does an empty reply, list: function, replies: {<<: *oneFunction, "functions/f ": {}}}
  - title: A permission that was widened names no API
    list: function
    replies:
      <<: *oneFunction
      "functions/f ": {Configuration: {FunctionName: f}, Tags: {tranche-owner: shop}}
      /policy: {Policy: '{"Statement": [{"Sid": "tranche-http", "Principal": "*", "Condition": {"ArnLike": {"AWS:SourceArn": "arn:aws:execute-api:r:1:api/*"}}}]}'}
  - {title: A function's settings come before its code, update: function, wanted: {memory: 256, digest: d}}
  - {title: Or alone, update: function, wanted: {memory: 256}}
  - {title: A permission is for one API, create: function_permission, wanted: {function: f, statement: s, api: api, function_arn: "arn:aws:lambda:r:1:function:f"}}
  - {title: It needs the function's ARN, create: function_permission, wanted: {function_arn: ""}}
