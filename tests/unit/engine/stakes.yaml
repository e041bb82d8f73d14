title: A disk that is begun
want: {disk.a: {}, box.a: {shape: a}}
answers: {create disk.a: busy}
---
title: It holds nothing while it is busy
venue: {disk.a#1: {state: busy}}
---
title: So it is replaced unasked if it fails
venue: {disk.a#1: {state: failed}}
---
title: But not once it has worked
venue: {disk.a#2: {state: failed}}
---
title: Nor one that was there before the operator
afresh: true
venue: {disk.b#9: {key: disk.b, state: failed}}
want: {disk.b: {}, box.b: {shape: a}}
---
title: Leaving a full zone loses nothing
want: {box.b: {shape: b, evacuates: true}}
---
title: An object with two disks
quiet: true
want: {box.c/disk: {shape: a}, box.c/disk.2: {shape: a}, box.c: {}}
---
title: They leave it, and the first loss is told
show: true
want: {box.c/disk: null, box.c/disk.2: null}
---
title: A change that waits for a busy resource is at stake too, and mere waiting is not
show: true
venue: {box.c#1: {state: busy}, box.b#2: {state: busy}}
want: {box.c: {note: a}}
