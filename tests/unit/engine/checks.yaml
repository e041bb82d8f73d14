title: A check is due once its target is there
want:
  box.a: {}
  check.a: {after: [box.a]}
  box.b: {after: [check.a]}
  check.b: {after: [box.a, check.a]}
  box.c: {after: [check.b]}
---
title: What depends on it waits for it
---
title: And the next is due when it passes
passed: {check.a: true}
---
title: All pass
passed: {check.a: true, check.b: true}
---
title: A broken check is no step, and the blueprint is not whole
want: {check.b: {broken: true}}
---
title: Which is no fault while values are to come
incomplete: true
