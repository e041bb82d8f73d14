{format: 1, scope: '', service: pg, namespace: shop, name: orders, uid: a, namespaceUid: b,
  plan: small, deletionPolicy: Retain, dedicated: false, parameters: {connectionLimit: 20},
  state: moving, adopted: true, since: '2026-01-02T03:04:05.000006Z', move: m, peer: east}
---
{format: 1, serial: s, binding: shop/reader, porter: shop/orders, generation: 2, request: r,
  spared: p, since: '2026-01-02T03:04:05Z', until: '2026-01-03T03:04:05Z'}
---
{format: 1, cluster: 0a1b2c3d-1, namespace: 4e5f-2, vacated: true,
  footprint: {us-west-2: {aws.vpc: [], aws.bucket: [logs]}, managed.cluster.a: {}},
  takeover: {at: '2026-01-02T03:04:05Z', request: 0123abcd, from: [11111111, '22222222']}}
---
{tranche-mark: '2', tranche-mark-1: e30, tranche-mark-2: '=', tranche-key: a_2eb, tranche-key--2: c}
