title: Start
quiet: true
want:
  net.a: {name: a}
  net.b: {name: b}
  pool.a: {in: "@net.a", name: one}
---
title: A pool with another name is ready before the old one goes
want: {pool.a: {name: two}}
---
title: Not one that keeps its name
want: {pool.a: {shape: big}}
---
title: Nor one that moves
want: {pool.a: {name: three, in: "@net.b"}}
---
title: Nor for one that has failed
venue: {pool.a#4: {state: failed}}
want: {pool.a: {name: four}}
---
title: And one that leaves just goes
want: {pool.a: null}
---
title: A gate and two nets
afresh: true
quiet: true
want: {gate.a: {}, net.c: {}, net.d: {region: away}, net.e: {region: away}}
---
title: The gate outlives the nets of its own region only
want: {gate.a: null, net.c: null, net.d: null}
answers: {delete net.d#1: refused}
---
title: Two boxes with disks
afresh: true
quiet: true
want: {disk.a: {}, disk.b: {}, box.a: {disk: "@disk.a"}, box.b: {disk: "@disk.b"}}
---
title: What goes with a disk needs no call, and what stays lets go first
want: {disk.a: null, box.a: null, disk.b: null, disk.c: {}, box.b: {disk: "@disk.c"}}
---
title: What refers to itself can be deleted
afresh: true
venue: {net.f#1: {key: net.f, uses: net.f#1}}
---
title: Two that need each other have no plan
afresh: true
want: {net.g: {uses: "@net.h"}, net.h: {uses: "@net.g"}}
---
title: Nor have two that wait for each other
afresh: true
want: {net.g: {after: [net.h]}, net.h: {uses: "@net.g"}}
---
title: Nor two that can only be deleted together
afresh: true
venue: {net.i#1: {key: net.i, uses: net.j#1}, net.j#1: {key: net.j, uses: net.i#1}}
---
title: A net and its user
afresh: true
quiet: true
want: {net.k: {name: k, shape: a}, box.k: {uses: "@net.k"}}
---
title: The user cannot move to a net that needs the old one's name
want: {net.k: {shape: b}}
---
title: Nor to one of another object
afresh: true
venue: {net.m#9: {key: net.m, name: m, uses: net.n#9}, net.n#9: {key: net.n, name: x}}
want: {net.o: {name: x}, net.m: {name: m, uses: "@net.o", after: [net.o]}}
---
title: A reference to nothing is a fault
afresh: true
want: {box.l: {in: "@net.nowhere"}}
