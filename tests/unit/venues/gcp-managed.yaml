provider: gcp
parts:
  - &labels {tranche-owner: shop}
  - &ours {labels: *labels}
  - &function {id: $P/locations/r/functions/f, live: &settings {name: f, region: r, runtime: nodejs22, code: YQ==, memory: 256}}
  - &liveFunction
    name: projects/1/locations/r/functions/f
    labels: *labels
    buildConfig: {runtime: nodejs22, environmentVariables: {TRANCHE_CODE: 87f52fa8972f5e5789bfe29c00c951e0}}
    serviceConfig: {service: $P/locations/r/services/f, availableMemory: 256Mi}
  - &cluster {id: $P/locations/r/clusters/c}
  - &pool {id: $P/locations/r/clusters/c/nodePools/p}
  - &livePool {config: {resourceLabels: *labels, machineType: small}, version: 1.33.1, locations: [a, b], autoscaling: {enabled: true, totalMinNodeCount: 1, totalMaxNodeCount: 2}}
  - &database {id: $P/instances/d}
  - &invokers {bindings: [{role: roles/run.invoker, members: [allUsers]}]}
  - &secret {id: $P/secrets/s}
  - &uniform {uniformBucketLevelAccess: {enabled: true}}
replies:
  "functions/f ": *liveFunction
  generateUploadUrl: {uploadUrl: "https://127.0.0.1/upload", storageSource: {object: o}}
  IamPolicy: {}
cases:
  - {title: A function's code is uploaded first, create: function, wanted: {<<: *settings, memory: 32768}}
  - {title: But not to another server, create: function, wanted: *settings, replies: {generateUploadUrl: {uploadUrl: "https://127.0.0.2/upload"}}}
  - {title: Nor to one whose name begins alike, create: function, wanted: *settings, replies: {generateUploadUrl: {uploadUrl: "https://127.0.0.10/upload"}}}
  - {title: New code is built, <<: *function, update: function, wanted: {code: Yg==}}
  - {title: So is a new runtime, <<: *function, update: function, wanted: {runtime: nodejs24}}
  - {title: More memory is not, <<: *function, update: function, wanted: {memory: 2048}}
  - {title: Nor a timeout, <<: *function, update: function, wanted: {timeout: 5}}
  - {title: Nor an environment, <<: *function, update: function, wanted: {environment: {A: b}}}
  - {title: Nor labels, <<: *function, update: function, set: {a: b}}
  - {title: A function is opened, <<: *function, update: function, wanted: {public: true}}
  - {title: But only after its other changes, <<: *function, update: function, wanted: {public: true, service_account: a}, polls: 1, replies: {/operations/: {done: true}}}
  - {title: And is closed before them, <<: *function, update: function, wanted: {public: false, timeout: 5}, replies: {getIamPolicy: *invokers}}
  - title: Only our functions' invokers are read
    list: function
    replies:
      -/functions:
        functions:
          - *liveFunction
          - {name: projects/1/locations/r/functions/failed, labels: *labels, state: FAILED, stateMessages: [message: No build.]}
          - {name: projects/1/locations/r/functions/theirs, serviceConfig: {availableMemory: 2Gi}}
      getIamPolicy: *invokers
  - {title: A region that is down fails the listing, list: function, replies: {-/functions: {unreachable: [r]}}}
  - {title: So does a function with no name, list: function, replies: {-/functions: {functions: [{}]}}}

  - title: A cluster that once worked may heal, and one that never did has failed
    list: cluster
    replies:
      -/clusters:
        clusters:
          - {name: hurt, location: us-west1-a, status: ERROR, masterAuth: {clusterCaCertificate: a}, statusMessage: Down., resourceLabels: &served {tranche-service_5faccount: a}}
          - {name: never, location: r, status: ERROR, conditions: [message: No room.], nodePools: [name: tranche-scaffold], resourceLabels: *served}
          - {name: blank, location: r, status: ERROR}
          - {name: weak, location: r, status: DEGRADED, nodePools: [{name: p, status: RUNNING_WITH_ERROR}]}
  - {title: A zone that is down fails the listing, list: cluster, replies: {-/clusters: {missingZones: [z]}}}
  - {title: A cluster's labels come before its version, <<: *cluster, update: cluster, wanted: {version: "1.34"}, set: {a: b}, replies: &liveCluster {GET: {resourceLabels: *labels}}}
  - {title: Then that, <<: *cluster, update: cluster, wanted: {version: "1.34"}, replies: *liveCluster}
  - {title: A cluster is entered with the Venue's token, enter: cluster, live: {url: u, ca: YQ==}, replies: {v1/token: {access_token: t, expires_in: 3600}}}
  - {title: Once it has an address, enter: cluster}
  - {title: And a CA, enter: cluster, live: {url: u}}
  - {title: A pool is made with its least in each zone, create: node_pool, wanted: {cluster: $P/locations/r/clusters/c, name: p, min: 3, max: 4, zones: [a, b], service_account: a}}
  - {title: It gets new zones, <<: *pool, update: node_pool, wanted: {zones: [a, c]}, replies: &pooled {GET*nodePools: *livePool, /operations/: {status: DONE}}}
  - {title: Bounds above the old ones are followed by a resize, <<: *pool, update: node_pool, wanted: {zones: [b, a], min: 3, max: 4, type: large}, polls: 2, replies: *pooled}
  - {title: Others are not, <<: *pool, update: node_pool, live: {min: 1}, wanted: {max: 4}, replies: *pooled}
  - {title: Nor are the first, <<: *pool, update: node_pool, wanted: {min: 1, max: 4}, replies: {GET: {<<: *livePool, autoscaling: {}}}}
  - {title: A pool takes its cluster's version, <<: *pool, update: node_pool, wanted: {version: "1.34"}, replies: *pooled}
  - title: A grant joins those who have the role without a condition
    create: node_grant
    wanted: &grant {cluster: c, service_account: a}
    replies:
      getIamPolicy: {bindings: [{role: &role roles/container.defaultNodeServiceAccount, condition: {}, members: [x]}, {role: *role, members: [z]}]}
  - {title: And leaves them, delete: node_grant, live: *grant, replies: {getIamPolicy: {bindings: [{role: *role, members: [z, "serviceAccount:a"]}]}}}
  - {title: An account is made, create: service_account, wanted: {name: a}, replies: {POST*serviceAccounts: {email: a@b}}}
  - {title: Or may have been, create: service_account, wanted: {name: a}}

  - title: Only a database that never had a password can have failed for good
    list: database
    replies:
      /instances:
        items:
          - {name: unborn, state: FAILED, settings: {userLabels: *labels}}
          - {name: theirs, state: FAILED}
          - {name: unpaid, state: SUSPENDED}
          - {name: stopped, settings: {activationPolicy: NEVER}}
          - {name: new, state: PENDING_CREATE}
  - {title: A region that is down fails it, list: database, replies: {/instances: {warnings: [code: REGION_UNREACHABLE]}}}
  - title: A large tier needs the other edition, and a label goes
    <<: *database
    update: database
    wanted: {tier: db-perf-optimized-N-2}
    unset: [a]
    replies: &liveDatabase {"GET*instances/d ": {settings: {userLabels: {<<: *labels, a: b}}}, /operations/: {status: DONE}}
  - title: A password is set, and only then recorded
    <<: *database
    update: database
    live: {engine: mysql}
    wanted: {password: p}
    polls: 2
    replies: {<<: *liveDatabase, GET*/users: {items: [{name: tranche, host: localhost}, {name: tranche, host: "%"}]}}

  - title: Our bucket is listed with its functions' accounts
    list: bucket
    filter: bbb
    replies:
      b?project: {items: [{name: bbb, labels: *labels, iamConfiguration: *uniform}]}
      /iam: {bindings: [{role: roles/storage.objectUser, members: ["serviceAccount:tranche-fn-a", "serviceAccount:theirs"]}]}
      /o?: {}
  - title: Another's is public by the usual role too
    list: bucket
    filter: bbb
    replies: {b?project: {items: [name: bbb]}, /iam: {bindings: [{role: roles/storage.objectViewer, members: [allUsers]}]}}
  - {title: One that is nowhere is absent, list: bucket, filter: bbb, replies: {b?project: {}}}
  - {title: A bucket is made closed, create: bucket, wanted: {name: b, public_read: true}}
  - {title: And then opened, update: bucket, wanted: {public_read: true}, replies: &bucket {GET: {<<: *ours, metageneration: "1"}, /iam: {}}}
  - {title: Labels that it has need no call, update: bucket, set: *labels, replies: *bucket}
  - {title: It is deleted only as it was read, delete: bucket, replies: *bucket}
  - {title: And not when it has changed hands, delete: bucket, replies: {GET: {}}}
  - {title: A function's account may use a bucket, create: bucket_user, wanted: {bucket: b, service_account: a}, replies: {/iam: {}}}
  - {title: A secret whose version is disabled has no value, list: secret, filter: s, replies: {"secrets/s ": *ours, latest: 400 FAILED_PRECONDITION}}
  - {title: A secret is made empty, create: secret, wanted: {name: s, region: r}}
  - {title: It gets labels and a value, <<: *secret, update: secret, wanted: {value: a}, set: {a: b}, replies: {GET: *ours}}
  - {title: While it is ours, <<: *secret, update: secret, wanted: {value: a}, replies: {GET: {}}}
  - {title: The same for a delete, <<: *secret, delete: secret, replies: {GET: {}}}
  - {title: A reader is added, create: secret_reader, wanted: {secret: $P/secrets/s, service_account: a}}
  - {title: A claim is rewritten, writeClaim: a}
