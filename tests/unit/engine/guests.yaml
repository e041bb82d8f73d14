title: A guest waits for a plan that can look into its cluster
want:
  networking.a/net: {}
  role.a: {}
  managed.cluster.a: {shape: small, in: "@networking.a/net"}
  app.a: {region: managed.cluster.a, note: a}
---
title: Or while that is busy
show: true
venue: {managed.cluster.a#1: {state: busy}}
---
title: Then it is made
venue: {managed.cluster.a#1: {}}
answers: {create app.a: quick}
---
title: A token that has ended early is replaced once
answers: {list app: denied}
---
title: But not twice
answers: {list app: [denied, denied]}
---
title: A cluster that does not answer fails the plan
seconds: 2
answers: {enter managed.cluster.a#1: unreachable}
---
title: Unless it is still to be changed
seconds: 2
want: {managed.cluster.a: {note: open}}
answers: {list app: unreachable}
---
title: A create whose cluster could not be entered was not sent
seconds: 2
want: {app.b: {region: managed.cluster.a}, app.c: {region: managed.cluster.a}}
answers: {list app: ages, enter managed.cluster.a#1: [ok, unknown]}
stopAfter: 1
---
title: However that failed
answers: {list app: ages, enter managed.cluster.a#1: [ok, bad-reply]}
stopAfter: 1
---
title: A refusal stays one
answers: {list app: ages, enter managed.cluster.a#1: [ok, denied]}
stopAfter: 1
---
title: An operation in a cluster
want: {app.a: {note: b}}
answers: {update app.a#1: slow}
---
title: It is kept when asking fails
seconds: 280
answers: {list app: refused, poll app.a#1: pending unknown}
---
title: Or the cluster cannot be entered
seconds: 11
answers: {enter managed.cluster.a#1: unknown}
---
title: A guest that is replaced has its old id, and is known all the same
seconds: 11
want: {app.a: {shape: round}}
---
title: A guest that leaves holds up no net, and a global role is not looked for in a cluster
seconds: 11
want: {app.b: null, role.a: null, networking.a/net: {note: x}, networking.b/net: {}}
---
title: While its cluster stays
want: {app.c: null, networking.b/net: null, role.b: {}}
---
title: A busy cluster is not deleted until its guests can be seen
venue: {managed.cluster.a#1: {state: busy}}
want: {app.a: null, managed.cluster.a: null, networking.a/net: null, role.b: null}
---
title: They go first, then it, then its net
venue: {managed.cluster.a#1: {}}
