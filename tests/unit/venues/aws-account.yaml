provider: aws
parts:
  - &ours [{Key: tranche-owner, Value: shop}]
  - &ourTags {TagSet: {Tag: *ours}}
  - &public {Sid: TranchePublicRead, Effect: Allow, Principal: "*", Action: "s3:GetObject", Resource: "arn:aws:s3:::a.b/*"}
  - &open {BlockPublicAcls: true, IgnorePublicAcls: true}
  - &served {tranche-service: eks}
replies:
  GetCallerIdentity: {Account: "1"}
  GET*?policy=: 404 NoSuchBucketPolicy
cases:
  - title: A public bucket with only a delete marker is not empty
    list: bucket
    filter: a.b
    replies: &bucket
      ?tagging=: *ourTags
      ?publicAccessBlock=: *open
      GET*?policy=: {Statement: [*public]}
      versions=: {DeleteMarker: {}}
  - title: An edited statement is neither public nor private, and a page that goes on is not empty
    list: bucket
    filter: a.b
    replies: {<<: *bucket, GET*?policy=: {Statement: [{<<: *public, Action: "*"}]}, versions=: {IsTruncated: true}}
  - {title: A bucket is opened, update: bucket, id: a.b, wanted: {public_read: true}}
  - title: And closed, which leaves others' statements
    update: bucket
    wanted: {public_read: false}
    replies: {GET*?policy=: {Statement: [*public, Sid: theirs]}}
  - {title: Or no policy, update: bucket, wanted: {public_read: false}, replies: {GET*?policy=: {Statement: [*public]}}}
  - {title: With its last tag the set goes, update: bucket, unset: [a], replies: {GET*?tagging=: {TagSet: {Tag: [{Key: a, Value: b}]}}}}
  - {title: A bucket that is there is not made, create: bucket, wanted: {name: b}, replies: {?tagging=: {}}}
  - {title: Nor one of another account, create: bucket, wanted: {name: b}, replies: {?tagging=: 403 AccessDenied}}
  - {title: A server that drops the tags of a create gets them again, create: bucket, wanted: {name: b}, replies: {GET*?tagging=: [404 NoSuchBucket, 404 NoSuchTagSet]}}
  - {title: A new bucket that does not show yet is busy, create: bucket, wanted: {name: b}, replies: {GET*?tagging=: 404 NoSuchBucket}}
  - {title: A bucket is never called for without the account, delete: bucket, replies: {GetCallerIdentity: {Account: "1/2"}}}
  - {title: Nor with no account, identify: true, replies: {GetCallerIdentity: {}}}
  - {title: A claim with no value is a bad reply, readClaim: true}

  - title: A service's role has its rights and its policies
    list: role
    filter: r
    replies:
      "GetRole ": {Role: {RoleName: r, Tags: [{Key: tranche-owner, Value: shop}, {Key: tranche-service, Value: eks}]}}
      GetRolePolicy: {PolicyDocument: not JSON}
      ListAttached: &attached {AttachedPolicies: [PolicyArn: "arn:aws:iam::aws:policy/Kept", PolicyArn: "arn:aws:iam::1:policy/Own"]}
  - title: A policy for secrets that was widened reads as unknown
    list: role
    filter: r
    replies:
      "GetRole ": {Role: {RoleName: r, Tags: *ours}}
      GetRolePolicy: {PolicyDocument: '{"Statement": [{"Action": "*", "Resource": ["a"]}]}'}
  - {title: A reply with no role is not its absence, list: role, filter: r}
  - {title: A role is made with no rights, create: role, wanted: {name: r}, replies: {CreateRole: {Role: {RoleName: r}}}}
  - title: New policies are attached before old ones go
    update: role
    wanted: {secrets: [], rights: [Action: a], policies: [Kept, New]}
    replies: {ListAttached: *attached}
  - {title: A role is emptied before it is deleted, delete: role, marks: *served, replies: {ListAttached: *attached}}
  - title: A profile's role is swapped
    update: instance_profile
    wanted: {role: new}
    replies: &held {GetInstanceProfile: {InstanceProfile: {Roles: [RoleName: old]}}}
  - {title: Unless it is the same, update: instance_profile, wanted: {role: old}, replies: *held}
  - {title: One that still shows as full is tried later, update: instance_profile, wanted: {role: new}, replies: {AddRole: 409 LimitExceeded}}
  - {title: A profile is emptied before it is deleted, delete: instance_profile, replies: *held}
  - title: A secret that is deleted during the listing is doomed
    list: secret
    filter: s
    replies:
      DescribeSecret: {Name: s, ARN: arn, Tags: *ours}
      GetSecretValue: 400 InvalidRequestException marked for deletion
  - {title: A doomed one is restored, update: secret, live: {name: s}, wanted: {doomed: false}}

  - title: Each quota has its latest request
    list: quota
    replies:
      ListRequested:
        RequestedQuotas:
          - {QuotaCode: L-0263D0A3, Created: 2, Status: PENDING, DesiredValue: 9}
          - {QuotaCode: L-0263D0A3, Created: 1, Status: DENIED, DesiredValue: 8}
          - {QuotaCode: L-53DA6B97, Created: 1, Status: DENIED, DesiredValue: 8}
          - {QuotaCode: L-53DA6B97, Created: 2, Status: CASE_OPENED, DesiredValue: 9}
          - {QuotaCode: L-1194D53C, Status: APPROVED, DesiredValue: 5}
          - {QuotaCode: L-7B6409FD, Status: CASE_CLOSED, DesiredValue: 5}
          - {QuotaCode: L-A4707A72, Status: CASE_CLOSED, DesiredValue: 6}
          - {QuotaCode: L-F678F1CE, Status: NOT_APPROVED, DesiredValue: 6}
      GetServiceQuota: {Quota: {Value: 5, Adjustable: true}}
      GetServiceQuota*L-1216C47A: 400 NoSuchResourceException
      GetAWSDefault: 400 AccessDeniedException
      DescribeLoadBalancers: {LoadBalancers: [Type: application, Type: network]}
  - {title: A higher one is asked for without a support case, raise: quota, id: networks}

  - title: A database is listed as it is about to be, or with its trouble
    list: database
    replies:
      DescribeDBInstances:
        DBInstances:
          DBInstance:
            - {DBInstanceIdentifier: full, Engine: mysql, EngineVersion: 8.4.3, DBInstanceStatus: storage-full, Endpoint: {Address: h}}
            - {DBInstanceIdentifier: never, Engine: mysql, EngineVersion: "8", DBInstanceStatus: incompatible-network}
            - {DBInstanceIdentifier: new, DBInstanceStatus: backing-up}
            - {DBInstanceIdentifier: rekeyed, Endpoint: {Address: h}, PendingModifiedValues: {MasterUserPassword: "****", AllocatedStorage: 30}}
  - {title: A large one keeps its IOPS as it grows, update: database, live: {size: 400, iops: 12000}, wanted: {size: 500, version: "17"}}
  - {title: A small one has none to keep, update: database, live: {size: 20, iops: 3000}, wanted: {size: 500}}
  - {title: A class that RDS does not know is not offered, list: database_offering, filter: mysql 8.4 db.x, replies: {DescribeOrderable: 400 InvalidParameterValue}}
  - {title: Nor is a version that it does not list, list: database_offering, filter: mysql 8.4 db.x}

  - title: Only our clusters that answer are looked into
    list: cluster
    replies:
      "GET /clusters ": {clusters: [ours, new, theirs, gone]}
      "/clusters/ours ": {cluster: {name: ours, endpoint: e, tags: {tranche-owner: shop}}}
      "/clusters/new ": {cluster: {name: new, tags: {tranche-owner: shop}}}
      "/clusters/theirs ": {cluster: {name: theirs, status: FAILED}}
      "/clusters/gone ": 404 ResourceNotFoundException
      "/node-groups ": {nodegroups: [p]}
      /node-groups/p: {nodegroup: {nodegroupName: p, nodegroupArn: arn, clusterName: ours, status: DEGRADED, health: {issues: [{code: Ec2, message: No room.}]}}}
  - {title: A reply with no cluster fails the listing, list: cluster, replies: {"GET /clusters ": {clusters: [a]}}}
  - {title: A cluster takes one change at a time, update: cluster, wanted: {subnets: [a], version: "1.33"}}
  - {title: A pool's bounds come before its version, update: node_group, live: {cluster: c, name: p, min: 1, size: 5}, wanted: {max: 3, version: "1.33"}}
  - {title: Its size is left alone within them, update: node_group, live: {cluster: c, name: p, min: 1, size: 2}, wanted: {max: 3}}
  - title: An identity takes the agent that is there
    create: pod_identity
    wanted: {cluster: c, account: ns/a}
    replies: {/addons: 409 ResourceInUseException already exists, /pod-identity: {association: {associationId: a, namespace: ns, serviceAccount: a}}}
  - {title: A cluster is entered at its address, enter: cluster, live: {url: "https://c", ca: YQ==}}
  - {title: Once it has one, enter: cluster}
  - {title: And a CA, enter: cluster, live: {url: "https://c"}}
