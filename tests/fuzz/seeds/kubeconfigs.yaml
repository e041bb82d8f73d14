current-context: a
contexts: [{name: a, context: {cluster: a, user: a, namespace: shop}}]
clusters:
- name: a
  cluster: {server: 'https://127.0.0.1:1/prefix', tls-server-name: api.invalid,
    proxy-url: 'socks5://127.0.0.1:1', insecure-skip-tls-verify: true}
users:
- name: a
  user: {token: abc, as: ann, as-uid: '1', as-groups: [ops], as-user-extra: {scopes: [view]}}
---
current-context: b
contexts: [{name: b, context: {cluster: b, user: b}}]
clusters:
- name: b
  cluster:
    server: https://[::1]
    certificate-authority-data: ''
    extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: a}}]
users:
- name: b
  user:
    client-certificate-data: ''
    client-key-data: ''
    exec: {apiVersion: client.authentication.k8s.io/v1, command: ./login, args: [a],
      env: [{name: A, value: b}], provideClusterInfo: true, interactiveMode: Never}
