provider: kubernetes
parts:
  - &release {name: web, namespace: ns, place: ns/web, values: "{}", chart: "https://127.0.0.1/web.tgz"}
  - &receipt {kind: kubernetes.release, id: ns/web, tags: {tranche-owner: shop}, fields: {namespace: ns}, marks: &marks {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: ns}, settled: true, revision: r1, items: []}
  - &labels {name: web, version: "1", status: deployed, tranche-owner: shop}
  - &revision {name: web.v1, namespace: ns, uid: r1, labels: *labels}
  - &volume {apiVersion: v1, kind: PersistentVolumeClaim, plural: pvcs, namespace: ns, name: data}
  - &digest ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb
replies:
  "GET /api/v1 ": {resources: [{name: pvcs, kind: PersistentVolumeClaim, namespaced: true}]}
  "GET /apis/batch/v1 ": {resources: [{name: jobs, kind: Job, namespaced: true}]}
  "GET /api/v1/namespaces/ns ": 403 Forbidden
  web.tgz: {raw: a}
cases:
  - title: A first install makes its namespace, and notes its objects
    create: release
    wanted: *release
    replies:
      "GET /api/v1/namespaces/ns ": 404 NotFound
      "POST /api/v1/namespaces ": 409 AlreadyExists
      owner=helm: [{}, {items: [metadata: *revision]}]
      helm get:
        raw: |
          {kind: List, items: [{apiVersion: batch/v1, kind: Job, metadata: {name: once}}]}
          ---
          {kind: AllowList, apiVersion: gone.test/v1, metadata: {name: unserved}}
          ---
          {kind: Nameless}
          ---
          {kind: PersistentVolumeClaim, metadata: {name: data, annotations: {helm.sh/resource-policy: keep}}}
  - title: An upgrade drops a revision that it left pending, and protects data
    update: release
    live: *release
    wanted: {values: "{}"}
    replies:
      GET*tranche-receipt: {receipt: {<<: *receipt, settled: false, items: [*volume, {<<: *volume, name: old, left: true}]}}
      owner=helm: {items: [metadata: {<<: *revision, labels: {<<: *labels, version: "2", status: pending-upgrade}}, metadata: *revision]}
      GET*pvcs/data: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {uid: u, annotations: *marks}}
      helm upgrade: {errors: "Error: invalid ownership metadata"}
  - title: It waits for someone else's helm
    update: release
    live: *release
    wanted: {values: "{}"}
    replies:
      GET*tranche-receipt: {receipt: *receipt}
      owner=helm: {items: [metadata: {<<: *revision, labels: {<<: *labels, status: uninstalling}}]}
  - title: But not for long, and then for a namespace that is going
    update: release
    live: *release
    wanted: {values: "{}"}
    replies:
      GET*tranche-receipt: {receipt: *receipt}
      owner=helm: {items: [metadata: {<<: *revision, creationTimestamp: "2020-01-01T00:00:00Z", labels: {<<: *labels, status: uninstalling}}]}
      "GET /api/v1/namespaces/ns ": {metadata: {deletionTimestamp: now}}
  - {title: A new timeout runs no helm, update: release, live: *release, wanted: {timeout: 1}}
  - title: Another's release is not upgraded
    create: release
    wanted: *release
    replies: &foreign {owner=helm: {items: [metadata: {<<: *revision, labels: {name: web, version: "1"}}]}}
  - title: Nor uninstalled
    delete: release
    id: ns/web
    live: *release
    replies: {<<: *foreign, GET*tranche-receipt: {receipt: *receipt}}
  - {title: Nor is one with no receipt, delete: release, id: ns/web, live: *release}
  - title: Nor one with an object that has lost its marks
    delete: release
    id: ns/web
    live: *release
    replies:
      GET*tranche-receipt: {receipt: {<<: *receipt, items: [*volume]}}
      owner=helm: {items: [metadata: *revision]}
      GET*pvcs/data: {}
  - title: A failed uninstall quotes nothing
    delete: release
    id: ns/web
    live: *release
    replies:
      GET*tranche-receipt: {receipt: {<<: *receipt, revision: r0}}
      owner=helm: {items: [metadata: *revision]}
      helm uninstall: {errors: "Error: cluster unreachable, with hunter2"}
  - title: After an uninstall, what it left is removed
    delete: release
    id: ns/web
    live: *release
    replies:
      GET*tranche-receipt: {receipt: {<<: *receipt, items: [{<<: *volume, aside: true}, {apiVersion: apps/v1, kind: StatefulSet, plural: statefulsets, name: db}]}}
      owner=helm: {items: [metadata: *revision]}
  - title: A helm that says nothing
    create: release
    wanted: *release
    replies: {helm upgrade: {errors: killed}}
  - title: A helm that prints no YAML
    create: release
    wanted: *release
    replies: {helm get: {raw: "{"}}
  - title: An identity that may not see the cluster lists where its releases are
    list: manifest
    replies:
      /secrets?*receipt: {items: [receipt: {<<: *receipt, items: [*volume]}, receipt: {kind: kubernetes.manifest, id: m, items: []}]}
      /v1/secrets?*owner=helm: 403 Forbidden
      home/secrets?*owner=helm: 403 Forbidden
      ns/secrets?*owner=helm: {items: [metadata: {<<: *revision, labels: {name: web, version: "1"}}]}

  - title: A chart is not followed out of its sources
    create: release
    wanted: *release
    replies: {web.tgz: {http: 302, headers: {location: "https://127.0.0.2/web.tgz?signature=1"}}}
  - {title: Nor to what is no URL, create: release, wanted: *release, replies: {web.tgz: {http: 302, headers: {location: "https://["}}}}
  - {title: Nor round and round, create: release, wanted: *release, replies: {web.tgz: {http: 302, headers: {location: web.tgz}}}}
  - {title: Nor to nowhere, create: release, wanted: *release, replies: {web.tgz: {http: 304}}}
  - title: A repository needs an index
    create: release
    wanted: &indexed {<<: *release, chart: "https://127.0.0.1/web", version: 1.0.0}
    replies: {index.yaml: {raw: ""}}
  - {title: That has the version, create: release, wanted: *indexed, replies: {index.yaml: {entries: {web: []}}}}
  - title: Its digest allows any https URL, and is checked
    create: release
    wanted: *indexed
    replies: {index.yaml: {entries: {web: [{version: 1.0.0, digest: "00", urls: ["https://127.0.0.2/web.tgz"]}]}}}
  - title: But no plain one
    create: release
    wanted: *indexed
    replies: {index.yaml: {entries: {web: [{version: 1.0.0, digest: *digest, urls: ["http://127.0.0.2/web.tgz"]}]}}}
  - title: And must be a URL
    create: release
    wanted: *indexed
    replies: {index.yaml: {entries: {web: [{version: 1.0.0, digest: *digest, urls: ["https://"]}]}}}
  - title: A registry gives a token to anyone, but may hold no chart
    create: release
    wanted: &registered {<<: *release, chart: "oci://127.0.0.1/web", version: 1.0.0+a}
    replies:
      /manifests/: [{http: 401, headers: {www-authenticate: 'Bearer realm="https://127.0.0.1/auth?a=b"'}}, {layers: []}]
      /auth?: {token: t}
  - title: Another needs no token, and its chart is fetched by its digest
    create: release
    wanted: *registered
    replies:
      /manifests/: {layers: [{mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip, digest: "sha256:ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"}]}
      /blobs/: {raw: a}
      "GET /api/v1/namespaces/ns ": 404 NotFound
  - {title: A chart outside the sources is not asked for, create: release, wanted: {<<: *release, chart: "https://127.0.0.2/web.tgz"}}
  - title: One that wants a login is refused
    create: release
    wanted: *registered
    replies: {/manifests/: {http: 401, headers: {www-authenticate: 'Basic realm="https://127.0.0.1"'}}}
  - title: So is one whose tokens come without TLS
    create: release
    wanted: *registered
    replies: {/manifests/: {http: 401, headers: {www-authenticate: 'Bearer realm="http://127.0.0.1"'}}}
