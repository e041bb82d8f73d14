title: Quick operations are seen through
want: {net.a: {note: a}, net.b: {}, net.c: {}, box.a: {in: "@net.a"}}
answers:
  {create net.a: quick, create net.b: quick, create net.c: quick,
   poll net.a#1: [pending, pending unknown]}
---
title: Also of an update, and of a delete whose resource has gone
want: {net.a: {note: b}, net.b: null}
answers: {update net.a#1: quick, delete net.b#1: quick, poll net.b#1: absent}
---
title: A create that fails late is made again with a new token
want: {box.b: {berth: first}}
answers: {create box.b: quick, poll box.b#1: refused undone}
---
title: Slow operations are left to a later pass
want: {net.c: null, net.d: {}, net.e: {}}
answers: {create box.b: slow hidden, delete net.c#1: slow, create net.d: slow, create net.e: quick, poll net.e#1: pending slow}
---
title: Until they are due, they are neither asked about nor sent again
---
title: They land
seconds: 6
venue: {box.b#2: {}}
answers: {poll net.c#1: refused, poll net.d#1: pending, poll net.e#1: refused undone}
---
title: A handle that gets no answer is given up after five minutes
seconds: 301
answers: {poll net.d#1: pending unreachable}
---
title: A pass that has stopped asks no more
afresh: true
want: {net.f: {}, net.g: {}}
answers: {create net.f: quick, create net.g: denied}
---
title: After a restart the listing shows what came of it
restart: true
---
title: No more than 64 operations are under way
afresh: true
want: {box.w: {count: 64, answer: slow}, box.x: {}}
---
title: They are asked about side by side
seconds: 6
quiet: true
