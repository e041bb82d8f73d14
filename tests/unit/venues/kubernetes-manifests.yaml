provider: kubernetes
parts:
  - &receipt {kind: kubernetes.manifest, id: x, tags: {tranche-owner: shop, tranche-key: a}, marks: {m: ours}, selector: s, manager: tranche, settled: true}
  - &ours {uid: u, annotations: {m: ours}}
  - &map {apiVersion: v1, kind: ConfigMap, plural: configmaps, namespace: ns, name: map, uid: u}
  - &set {apiVersion: apps/v1, kind: StatefulSet, plural: statefulsets, namespace: ns, name: db, uid: u}
  - &space {apiVersion: v1, kind: Namespace, plural: namespaces, name: ns, uid: u}
  - &crd {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, plural: crds, name: w, uid: u}
  - &liveSet
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {<<: *ours, name: db, namespace: ns, creationTimestamp: "2020-01-02T00:00:00Z"}
    spec: {replicas: 1, selector: {matchLabels: {app: db, tier: low}}, volumeClaimTemplates: [{metadata: {name: d}}]}
    status: {updateRevision: new}
  - &liveSpace {apiVersion: v1, kind: Namespace, metadata: {<<: *ours, name: ns}}
  - &widgets {group: w.test, names: {kind: Widget, plural: widgets}, versions: [{name: v0}, {name: v1, served: true}]}
  - &established {conditions: [{type: Established, status: "True"}]}
  - &claim {creationTimestamp: "2020-01-03T00:00:00Z", uid: c, labels: {app: db, tier: low}}
  - &pod {namespace: ns, uid: p, labels: {app: db, tier: low}, ownerReferences: [{uid: u}]}
  - &crashing {containerStatuses: [{name: c, restartCount: 1, state: {terminated: {exitCode: 1}}}]}
replies:
  "GET /api/v1 ":
    resources:
      - {name: configmaps, kind: ConfigMap, namespaced: true, verbs: [list, delete]}
      - {name: secrets, kind: Secret, namespaced: true, verbs: [list]}
      - {name: bindings, kind: Binding, namespaced: true, verbs: [create]}
      - {name: events, kind: Event, namespaced: true, verbs: [list, delete]}
      - {name: namespaces, kind: Namespace}
  "GET /apis ": {groups: []}
cases:
  - title: A namespace comes before what is in it, and a Secret's text is encoded
    create: manifest
    wanted:
      namespace: ns
      text: '[{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"a": "b", "n": 1}},
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ns"}}]'
  - title: Webhooks come last, and a Job that deletes itself is known for it
    create: manifest
    wanted:
      namespace: ns
      text: '[{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "Gate", "metadata": {"name": "gate"}},
        {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "job"}, "spec": {"ttlSecondsAfterFinished": 1}},
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"a": "b"}}]'
    replies: {GET /apis/*/v1: {resources: [{name: gates, kind: Gate}, {name: jobs, kind: Job}]}, GET /apis/*/v1/: 404 NotFound}
  - title: A kind that is not served is refused
    create: manifest
    wanted: {text: '[{"apiVersion": "w.test/v1", "kind": "Widget"}]'}
  - title: Unless the manifest may be about to define it
    create: manifest
    wanted: {text: '[{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}]'}
  - title: An object that is being deleted is waited for
    create: manifest
    wanted: &oneMap {namespace: ns, text: '[{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "map"}}]'}
    replies: {configmaps/map: {metadata: {deletionTimestamp: now}}}
  - title: So is one that another manifest of the Blueprint still has
    create: manifest
    wanted: *oneMap
    replies: {configmaps/map: {metadata: {annotations: {tranche.dev/owner: shop}}}}
  - title: A refusal is fit for the author, and hides secrets
    create: manifest
    wanted: {<<: *oneMap, concealed: '["Hush", ""]'}
    replies: {PATCH: 422 Hush}
  - title: Another Blueprint's receipt is not taken over
    create: manifest
    wanted: *oneMap
    replies: {GET*tranche-receipt: {receipt: {<<: *receipt, tags: {tranche-owner: mail}, items: []}}}
  - title: Nor is a Secret of another type
    delete: manifest
    replies: {GET*tranche-receipt: {type: Opaque, receipt: {<<: *receipt, items: []}}}
  - title: Nor one with no items
    delete: manifest
    replies: {GET*tranche-receipt: {receipt: *receipt}}
  - title: A receipt that has become another's is not deleted
    delete: manifest
    replies: {GET*tranche-receipt: {receipt: {<<: *receipt, tags: {}, items: [*map]}}}
  - title: Of what has left the text, only our objects without data are deleted
    update: manifest
    wanted: {text: "[]"}
    replies:
      GET*tranche-receipt:
        receipt:
          <<: *receipt
          items: [*map, {<<: *map, name: theirs}, {<<: *map, name: kept, kept: true}, {<<: *space, aside: true}, {<<: *set, unmarked: true}]
      GET*configmaps/map: {metadata: {uid: u, annotations: {tranche.dev/owner: shop, tranche.dev/address: a}}}
      GET*configmaps/theirs: {metadata: {uid: t}}
      GET*statefulsets/db: *liveSet
  - title: A pod that blocks a mended StatefulSet is deleted, and no other
    update: manifest
    wanted: {stuck: false}
    replies:
      GET*tranche-receipt: {receipt: {<<: *receipt, items: [*map, *set]}}
      GET*statefulsets/db: *liveSet
      GET*/pods?: &pods
        items:
          - {metadata: {<<: *pod, name: blocks}, status: *crashing}
          - {metadata: {<<: *pod, name: well}, status: {containerStatuses: [{name: c, restartCount: 1}]}}
          - {metadata: {<<: *pod, name: goes, deletionTimestamp: now}, status: *crashing}
          - {metadata: {<<: *pod, name: theirs, ownerReferences: []}, status: *crashing}
          - {metadata: {<<: *pod, name: new, labels: {app: db, tier: low, controller-revision-hash: new}}, status: *crashing}
          - {metadata: {<<: *pod, name: other, labels: {}}, status: *crashing}
  - title: A StatefulSet takes along only the claims that it made
    delete: manifest
    replies: &claims
      GET*tranche-receipt: {receipt: {<<: *receipt, items: [{<<: *set, left: true}, {<<: *set, name: kept, uid: k, kept: true}]}}
      GET*statefulsets/db: [*liveSet, *liveSet, 404 NotFound]
      GET*/persistentvolumeclaims/d-db-0: [{metadata: {uid: c}}, 404 NotFound]
      GET*/persistentvolumeclaims?:
        items:
          - metadata: {<<: *claim, name: d-db-0}
          - metadata: {<<: *claim, name: d-db-1, creationTimestamp: "2020-01-01T00:00:00Z"}
          - metadata: {<<: *claim, name: d-db-2, labels: {}}
          - metadata: {<<: *claim, name: d-db-3, annotations: {helm.sh/resource-policy: keep}}
          - metadata: {<<: *claim, name: d-db-old-0}
          - metadata: {<<: *claim, name: logs}
  - title: Also one that has left the text
    delete: holding
    live: &holding {uid: u, receipt: tranche-receipt-1}
    replies: {<<: *claims, GET*/tranche-receipt-1: {receipt: {<<: *receipt, items: [{<<: *set, left: true}, {<<: *map, uid: m}]}}}
  - title: What lingers stays on the receipt
    delete: holding
    live: *holding
    replies:
      GET*tranche-receipt: {receipt: {<<: *receipt, items: [{<<: *space, left: true}]}}
      "GET /api/v1/namespaces/ns ": {<<: *liveSpace, metadata: {<<: *ours, deletionTimestamp: now}}
  - title: A holding cannot be made by itself
    create: holding
  - title: A namespace goes if it holds only what the cluster made
    delete: manifest
    replies: &inSpace
      GET*tranche-receipt: {receipt: {<<: *receipt, items: [*space]}}
      "GET /api/v1/namespaces/ns ": [*liveSpace, 404 NotFound]
      /configmaps?:
        items:
          - metadata: {name: kube-root-ca.crt}
          - metadata: {name: a, deletionTimestamp: now}
          - metadata: {name: b, ownerReferences: [{kind: Job}]}
  - {title: It stays if it holds anything else, delete: manifest, replies: {<<: *inSpace, /configmaps?: {items: [metadata: {name: theirs}]}}}
  - title: Or may not be looked into
    delete: manifest
    replies: {<<: *inSpace, /configmaps?: 403 Forbidden}
  - title: A kind that vanishes during the look does not pass for a finished delete
    delete: manifest
    replies: {<<: *inSpace, /configmaps?: 404 NotFound}
  - title: A definition with no objects goes
    delete: manifest
    replies: &defined
      GET*tranche-receipt: {receipt: {<<: *receipt, items: [*crd]}}
      GET*crds/w: [{metadata: *ours, spec: *widgets, status: *established}, 404 NotFound]
  - title: One that serves no version stays
    delete: manifest
    replies: {<<: *defined, GET*crds/w: {metadata: *ours, spec: {<<: *widgets, versions: [{name: v0}]}, status: *established}}
  - title: One that was never established has no objects
    delete: manifest
    replies: {<<: *defined, GET*crds/w: [{metadata: *ours, spec: *widgets}, 404 NotFound], /widgets?: 404 NotFound}
  - title: An object that may not be read has gone only if its kind has
    delete: manifest
    replies:
      GET*tranche-receipt: {receipt: {<<: *receipt, items: [*set, *map]}}
      GET*statefulsets/db: 403 Forbidden
      GET*configmaps/map: 403 Forbidden
  - title: A listing tells the worst trouble, the first Service with a balancer, and what has left
    list: manifest
    replies:
      /secrets?*receipt:
        items:
          - {type: Opaque}
          - receipt:
              <<: *receipt
              fields: {timeout: 60, repair: true}
              items:
                - &service {apiVersion: v1, kind: Service, plural: services, namespace: ns, name: headless, uid: u}
                - {<<: *service, name: portless}
                - {<<: *service, name: inner}
                - {<<: *service, name: second}
                - {<<: *service, name: outer}
                - {<<: *service, name: late}
                - {<<: *map, left: true}
                - {<<: *map, name: gone, left: true}
                - *set
                - {<<: *set, name: lost, data: true}
      /services?:
        items:
          - {metadata: {<<: *ours, name: headless, deletionTimestamp: now}, spec: {clusterIP: None, ports: [{port: 1}]}}
          - {metadata: {<<: *ours, name: portless, deletionTimestamp: now}}
          - {metadata: {<<: *ours, name: inner, namespace: ns}, spec: {ports: [{port: 2}]}}
          - {metadata: {<<: *ours, name: second}, spec: {ports: [{port: 3}]}}
          - {metadata: {<<: *ours, name: outer}, spec: {ports: [{port: 4}]}, status: {loadBalancer: {ingress: [{hostname: lb}]}}}
          - {metadata: {<<: *ours, name: late}, spec: {ports: [{port: 5}]}, status: {loadBalancer: {ingress: [{ip: 10.0.0.5}]}}}
      /configmaps?: {items: [metadata: {<<: *ours, name: map}]}
      /statefulsets?: {items: [*liveSet]}
      GET*/pods?: *pods
  - title: A kind that cannot be listed ails one manifest, and not the listing
    list: manifest
    replies:
      /secrets?*receipt:
        items:
          - receipt: {<<: *receipt, items: [{apiVersion: w.test/v1, kind: Widget, plural: widgets, name: w, data: true}, *map]}
          - receipt: {<<: *receipt, id: b, items: [{<<: *map, namespace: ".."}]}
          - receipt: {<<: *receipt, id: c, items: [*set]}
      /widgets?: 500 InternalError
      /configmaps?: 403 Forbidden
      /statefulsets?: 404 NotFound
  - title: But a built-in kind that fails does fail it
    list: manifest
    replies:
      /secrets?*receipt: {items: [receipt: {<<: *receipt, items: [*map]}]}
      /configmaps?: 500 InternalError
  - title: A home that has gone is no empty listing
    list: manifest
    replies: {/secrets?: 404 NotFound}
  - title: A secret that is going, and that is not ours, is not read
    list: secret
    filter: ns/s
    replies: {secrets/s: {metadata: {deletionTimestamp: now}, data: {value: YQ==}}}
  - {title: A name that no secret can have is not asked for, list: secret, filter: ns/S}
  - title: A secret is changed only while it is ours
    update: secret
    live: {name: ns/s}
    set: {team: a}
    replies: &ourSecret {GET: {metadata: {name: s, namespace: ns, uid: u, annotations: {tranche.dev/tags: '{"tranche-owner": "shop"}'}}}}
  - {title: And not after that, update: secret, live: {name: ns/s}, replies: {GET: {}}}
  - {title: The same for a delete, delete: secret, id: ns/s, replies: *ourSecret}
  - {title: Which leaves another's, delete: secret, id: ns/s, replies: {GET: {}}}
  - {title: A missing home is a refusal, identify: true}
  - {title: A claim that was emptied is still there, readClaim: true, replies: {GET: {}}}
  - {title: A claim is removed, writeClaim: null}
  - {title: A kubeconfig needs a context, identify: true, access: {secret: {kubeconfig: null}}}
  - title: And a server with TLS
    identify: true
    access: {secret: {kubeconfig: "{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: 'http://127.0.0.1', extensions: [], proxy: null}}]}"}}
  - title: It names no file
    identify: true
    access: {secret: {kubeconfig: "{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {certificate-authority: ca.pem}}]}"}}
  - {title: A token that is not accepted is denied, identify: true, replies: {GET: 401 Unauthorized}}
  - title: It needs a login
    identify: true
    access: {secret: {kubeconfig: "{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: 'https://127.0.0.1'}}]}"}}
