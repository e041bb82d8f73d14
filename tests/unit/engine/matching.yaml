title: Of three twins that in use stays, and of two that are not, the first
venue:
  net.a#1: {key: net.a}
  net.a#2: {key: net.a}
  net.a#3: {key: net.a}
  net.a#4: {key: net.a}
  box.a#1: {key: box.a, uses: net.a#2}
  box.b#1: {key: box.b, uses: net.a#3}
want: {net.a: {}, box.a: {uses: "@net.a"}, box.b: {uses: "@net.a"}}
---
title: Two that do not fit are both deleted, and one is said to be replaced
afresh: true
show: true
venue: {net.b#8: {key: net.b, shape: a}, net.b#9: {key: net.b, shape: a}}
want: {net.b: {shape: b, name: b}}
---
title: A name that a delete frees may be taken
want: {net.b: null, net.c: {name: b}}
---
title: Someone else's resource keeps one from being replaced
venue: {box.theirs: {in: net.c#1}}
want: {net.c: {shape: c}}
---
title: Unless it is going
venue: {box.theirs: {state: going}}
---
title: So does one of ours that refers to it by its id
afresh: true
venue: {net.d#1: {key: net.d}, box.d#1: {key: box.d, uses: net.d#1}}
want: {box.d: {}}
---
title: A part's clash is told of its object
afresh: true
venue: {net.theirs: {name: taken}}
want: {box.e/net: {name: taken}}
---
title: Two children cannot share a name
afresh: true
want: {net.f: {}, route.a: {in: "@net.f", name: a}, route.b: {in: "@net.f", name: a}}
---
title: A child is ours only if all its parents are
want: {route.b: null, role.a: {}, rule.a: {in: "@net.f", with: "@role.a", name: a}}
quiet: true
---
title: So these are left alone
venue:
  role.theirs: {}
  rule.theirs: {in: net.f#1, with: role.theirs, name: b}
  rule.orphan: {in: net.f#1, with: role.gone, name: c}
---
title: A surplus twin of a child is no loss
venue: {route.twin: {in: net.f#1, name: a}}
---
title: A child that leans on what goes is made again
venue: {net.g#1: {key: net.g}, route.a#1: {uses: net.g#1}}
---
title: Kinds of a later version in the footprint are passed over
afresh: true
footprint: {elsewhere: {hovercraft: [a]}}
---
title: A range that a delete has freed may be taken after another was looked at
venue: {net.h#9: {key: net.h, range: 10.0.0.0/24}, box.h#9: {key: box.h, uses: net.h#9}}
want: {net.i: {range: 10.0.0.0/24}, net.j: {range: 10.0.1.0/24}}
