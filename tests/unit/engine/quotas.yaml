title: A plan that fits
venue:
  nets: {kind: quota, region: "", limit: 2, counted: [net], used: 1}
  cores: {kind: quota, limit: 8, counted: [box]}
want: {net.a: {}, box.a: {cores: 4, shape: a}, box.b: {cores: 2}}
quiet: true
---
title: One that does not, in a region and in the account
want: {net.b: {}, net.c: {}, box.b: {cores: 5}}
---
title: A request is told of
venue: {nets: {request: Pending, requested: 9}, cores: {request: Denied, requested: 16}}
---
title: A delete makes room for a create
want: {net.c: null, net.a: null, box.b: {cores: 2}, box.a: {shape: b, cores: 6}}
---
title: A quota that is only given back is not judged
venue: {cores: {limit: 1}}
want: {box.b: null, net.c: {}}
---
title: A delete that waits for a create makes no room for it
afresh: true
venue:
  nets: {kind: quota, limit: 1, counted: [net]}
  net.d#9: {key: net.d, shape: a}
  box.d#9: {key: box.d, uses: net.d#9}
want: {net.d: {shape: b}, box.d: {uses: "@net.d"}}
