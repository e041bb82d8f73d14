title: A refusal holds up only what needs it, and the first in the plan is told
want: {net.a: {}, net.b: {}, net.c: {}, box.a: {in: "@net.a"}, box.c: {in: "@net.c"}}
answers: {create net.a: refused, create net.b: taken}
---
title: Whichever ends first
backwards: true
answers: {create net.a: refused, create net.b: refused}
---
title: Bad credentials stop all
want: {box.b: {in: "@net.b"}}
answers: {create net.a: denied}
---
title: So does throttling
want: {box.d: {after: [box.b]}}
answers: {create net.a: throttled}
---
title: And no connection
want: {box.e: {after: [box.d]}}
answers: {create net.a: unreachable}
---
title: And eight refusals
afresh: true
want: {box.w: {count: 8, answer: refused}, box.x: {}}
---
title: What only needs another plan is no failure
afresh: true
want: {net.f: {note: a}, net.g: {}}
answers: {create net.f: bare, update net.f#1: stale, create net.g: not-yet}
---
title: Nor for a delete
want: {net.f: null}
answers: {delete net.f#1: not-yet}
---
title: A full zone is left for another
want: {box.z: {berth: first}}
answers: {create box.z: sold-out}
---
title: But not twice
soldOut: {first: true}
answers: {create box.z: sold-out}
---
title: No create is sent before it is written down
afresh: true
failSave: 1
want: {net.h: {}, net.i: {}}
---
title: A later save that fails stops the rest
failSave: 2
want: {net.i: {after: [net.h]}}
answers: {create net.h: late}
---
title: Of two listings that fail, one is told and nothing is planned
want: {box.j: {}}
answers: {list net: denied, list box: unknown}
---
title: Quotas that cannot be reached hold nothing up
seconds: 2
answers: {list quota: unreachable}
---
title: Those that are refused do
want: {net.k: {}}
answers: {list quota: denied}
