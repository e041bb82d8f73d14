provider: azure
parts:
  - &tags {tranche-owner: shop}
  - &ours {tags: *tags}
  - &cluster {id: $G/providers/microsoft.containerservice/managedclusters/c}
  - &managed {aadProfile: {managed: true}}
  - &pool {id: $G/providers/microsoft.containerservice/managedclusters/c/agentpools/p}
  - &async {http: 202, headers: {azure-asyncoperation: "https://127.0.0.1/operation"}}
  - &app {id: $G/providers/microsoft.web/sites/app, kind: functionapp, tags: *tags, properties: {enabled: true, functionAppConfig: {deployment: {storage: {value: "https://store.blob.core.windows.net/package"}}}}}
  - &code {app: $G/providers/microsoft.web/sites/app, code: YQ==}
replies:
  0/providers/: {value: []}
cases:
  - title: A cluster is made with its system pool
    create: cluster
    wanted: {group: $G, name: c, version: "1.33", system_size: s, subnet: subnet, services: 172.16.0.0/16, identities: [i]}
  - title: Which follows its version
    <<: *cluster
    update: cluster
    wanted: {version: "1.34"}
    replies: {GET: {tags: *tags, properties: {agentPoolProfiles: [name: system, name: p]}}}
  - title: A cluster is listed with its address, its pools and its admin
    list: cluster
    replies:
      "Service/managedClusters ":
        value:
          - <<: *cluster
            tags: *tags
            properties:
              <<: *managed
              kubernetesVersion: 1.33.2
              agentPoolProfiles:
                - {name: system, vnetSubnetID: subnet}
                - {name: ours, tags: *tags, orchestratorVersion: "1.33"}
                - {name: going, tags: *tags, provisioningState: Deleting}
                - {name: theirs}
      listClusterUserCredential: {kubeconfigs: [value: Y2x1c3RlcnM6IFtjbHVzdGVyOiB7c2VydmVyOiB1fV0=]}
      /roleAssignments:
        value:
          - {id: $G/a, properties: {roleDefinitionId: b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b, scope: $G/providers/microsoft.containerservice/managedclusters/c}}
          - {id: $G/b, properties: {roleDefinitionId: b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b, scope: $G}}
          - {id: $G/c, properties: {roleDefinitionId: b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b}}
  - title: Only a sound cluster of ours must give its address
    list: cluster
    replies:
      "Service/managedClusters ":
        value:
          - {id: $G/p/m/c/theirs, properties: *managed}
          - {id: $G/p/m/c/stopped, tags: *tags, properties: {<<: *managed, powerState: {code: Stopped}}}
          - {id: $G/p/m/c/hurt, tags: *tags, properties: {<<: *managed, provisioningState: Failed, agentPoolProfiles: [name: p]}}
          - {id: $G/p/m/c/stillborn, tags: *tags, properties: {<<: *managed, provisioningState: Failed}}
          - {id: $G/p/m/c/new, properties: {provisioningState: Creating}}
          - {id: $S/resourcegroups/tranche-nodes-1/p/m/c/inner}
      listClusterUserCredential: 403 AuthorizationFailed
      stopped/listClusterUserCredential: 409 AnotherOperationInProgress
      hurt/listClusterUserCredential: {}
  - title: So its refusal fails the listing
    list: cluster
    replies: {"Service/managedClusters ": {value: [{<<: *cluster, tags: *tags, properties: *managed}]}, listClusterUserCredential: 403 AuthorizationFailed}
  - {title: With no cluster of ours no role is asked for, list: cluster}
  - title: Versions with long-term support alone are left out
    list: cluster_version
    replies:
      /kubernetesVersions:
        values: [{}, {version: "1.33"}, {version: "1.32", capabilities: {supportPlan: [KubernetesOfficial]}}, {version: "1.27", capabilities: {supportPlan: [AKSLongTermSupport]}}]
  - title: A pool that fails is deleted again
    create: agent_pool
    wanted: {cluster: $G/providers/microsoft.containerservice/managedclusters/c, name: p, min: 2, max: 4, zones: []}
    polls: 1
    replies: {PUT: *async, /operation: {status: Failed, error: {code: QuotaExceeded}}}
  - title: A pool's count is brought within new bounds
    <<: *pool
    update: agent_pool
    wanted: {max: 2}
    replies: &livePool {GET: {properties: {count: 3, minCount: 1, maxCount: 4, availabilityZones: ["1"]}}}
  - {title: A new version goes alone, <<: *pool, update: agent_pool, wanted: {max: 2, version: "1.34"}, replies: *livePool}
  - {title: The Venue makes itself the cluster's admin, create: cluster_admin, wanted: {cluster: $G/c}}
  - {title: If its token says who it is, create: cluster_admin, wanted: {cluster: $G/c}, replies: {/token: {access_token: opaque, expires_in: 3600}}}
  - {title: A cluster is entered with a new token, enter: cluster, live: {url: u, ca: YQ==}, replies: {/token: {access_token: t, expires_in: 3600}}}
  - {title: Once it has an address, enter: cluster}
  - {title: And a CA, enter: cluster, live: {url: u}}
  - {title: A grant waits for its identity's principal, create: subnet_grant, wanted: {identity: $G/i, subnet: $N/s}, replies: {GET: {}}}
  - {title: A function's grant on a container, create: store_grant, wanted: {identity: $G/i, store: $G/s}, replies: {"g/i ": {properties: {principalId: p}}}}

  - {title: MySQL 8.0 has another name on Azure, create: mysql, wanted: {group: $G, name: d, version: "8.0", sku: Standard_E2ds_v4}}
  - {title: A server drops its standby before all else, update: mysql, id: $G/d, wanted: {high_availability: false, version: "8.4"}, replies: &server {GET: *ours}}
  - {title: But gets one last, update: mysql, id: $G/d, wanted: {high_availability: true, version: "8.4"}, replies: *server}
  - {title: PostgreSQL must be told that it is an upgrade, update: postgresql, id: $G/d, wanted: {version: "17"}, replies: *server}
  - {title: A new size names its tier, update: postgresql, id: $G/d, wanted: {sku: Standard_D2ds_v4}, replies: *server}
  - {title: Tags alone are merged, update: postgresql, id: $G/d, set: {a: b}, unset: [c], replies: {GET: {tags: {<<: *tags, c: d}}}}
  - {title: One call at a time, update: postgresql, id: $G/d, set: {a: b}, unset: [c], replies: {GET: {tags: {<<: *tags, c: d}}, PATCH: *async}}
  - title: A server's state is told
    list: mysql
    replies:
      /flexibleServers:
        value:
          - {id: $G/a, properties: {state: Dropping, version: 8.0.21}}
          - {id: $G/b, properties: {state: Starting}}
          - {id: $G/c, properties: {state: Stopped}}
  - title: MySQL tells its offers in its own form
    list: database_offer
    filter: mysql
    replies: {/capabilities: {value: [supportedFlexibleServerEditions: [supportedServerVersions: [{name: 8.0.21, supportedSkus: [name: Standard_B1ms]}]]]}}

  - title: Each app of ours is read, and its code if it runs
    list: function_app
    replies: &apps
      "Microsoft.Web/sites ": {value: [*app, {id: $G/providers/microsoft.web/sites/theirs, kind: functionapp}, {id: $G/providers/microsoft.web/sites/gone, tags: *tags}]}
      "sites/app ": *app
      /deployments/latest: {status: 1}
  - {title: Code that someone else deployed has no print, list: function_app, replies: {<<: *apps, /deployments/latest: {status: 4, deployer: cli}}}
  - {title: There may be none yet, list: function_app, replies: {<<: *apps, /deployments/latest: {raw: ""}}}
  - {title: A stopped app is not asked, list: function_app, replies: {<<: *apps, "sites/app ": {<<: *app, properties: {}}}}
  - {title: Code is sent to its app, create: function_code, wanted: *code, replies: {"sites/app ": *app}}
  - {title: One deployment at a time, update: function_code, wanted: *code, replies: {"sites/app ": *app, /api/publish: {http: 409}}}
