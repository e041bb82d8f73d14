title: A secret of ours, and one that is read
provider: kubernetes
venue: {add: [{kind: kubernetes.secret, id: ops/old, region: "", fields: {name: ops/old}}]}
blueprint:
  security:
    secret:
      own: {value: a}
      old: {readonly: true, venue: {kubernetes: {namespace: ops}}}
---
title: What a cluster cannot have
edit:
  security: {secret: {lost: {readonly: true}}}
  software:
    chart: {old: {readonly: true}}
    manifest:
      old: {readonly: true}
      twice:
        namespace: Not_One
        objects: [&map {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}, *map]
