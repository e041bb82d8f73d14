title: Three replies are lost, and the venue hides what it made
want: {net.a: {name: a}, box.a: {}, gate.a: {}}
answers:
  {create net.a: unknown done hidden, create box.a: bad-reply done hidden,
   create gate.a: unknown done hidden}
---
title: What could make a twin waits, and the rest is sent again
---
title: Also after a restart
restart: true
---
title: They appear
venue: {net.a#1: {}, box.a#1: {}, gate.a#1: {}}
---
title: Two are accepted and never show
want: {net.b: {}, net.c: {}}
answers: {create net.b: hidden, create net.c: hidden}
---
title: They are waited for
seconds: 59
---
title: Until the window has passed
seconds: 2
venue: {net.b#1: null, net.c#1: null}
---
title: A create is refused, and another is hidden
want: {net.d: {}, net.e: {}}
answers: {create net.d: refused, create net.e: hidden}
---
title: Both leave the blueprint, and only the hidden one is still looked for
want: {net.d: null, net.e: null}
---
title: It appears, and is deleted
venue: {net.e#1: {}}
---
title: Of creates that cannot be repeated, only those that start are written down
afresh: true
want: {gate.w: {count: 10}, net.f: {after: [gate.w]}, gate.z: {after: [net.f]}}
---
title: A user of what is hidden
afresh: true
want: {net.g: {}, box.g: {in: "@net.g"}}
answers: {create net.g: hidden}
---
title: It is not replaced for that
---
title: A replacement whose old resource still shows
venue: {net.g#1: {}}
want: {gate.h: {shape: round}, bucket.h: {name: h, shape: round}}
---
title: The old one is not taken for the new
want: {gate.h: {shape: square}}
answers: {delete gate.h#1: absent, create gate.h: hidden}
---
title: So no second one is made
---
title: Where the id is the name, it has to be
afresh: true
venue: {path/I: {kind: net, key: net.i, name: i, shape: round}, other: {kind: net, key: net.j, name: j, shape: round}}
want: {net.i: {name: i, shape: square}, net.j: {name: j, shape: square}, box.j: {in: "@net.j"}}
answers: {delete path/I: refused, create net.j: refused}
---
title: A create that was refused misleads no plan
venue: {old: {kind: box, key: box.j, in: gone}}
