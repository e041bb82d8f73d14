provider: gcp
parts:
  - &marks '{"tranche-owner": "shop"}'
  - &managed $P/locations/r/certificates/c
  - &proxy {id: $P/regions/r/targetHttpsProxies/p, live: {url_map: m, certificate: old}, replies: {GET: {description: *marks, urlMap: m, sslCertificates: [old]}}}
  - &entry {router: $P/regions/r/routers/r, subnetwork: s}
  - &backend {service: $P/regions/r/backendServices/s, group: g}
replies:
  /aggregated/: {}
cases:
  - title: Routes that GCP made are not listed
    list: route
    replies:
      /routes:
        items:
          - {selfLink: peering, nextHopPeering: a}
          - {selfLink: hub, nextHopHub: a}
          - {selfLink: learnt, routeType: BGP}
          - {selfLink: theirs, nextHopVpnTunnel: $P/regions/r/vpnTunnels/t}
  - {title: A route to the internet, create: route, wanted: {name: r, internet: true}}
  - {title: To a tunnel, create: route, wanted: {name: r, other: $P/regions/r/vpnTunnels/t}}
  - {title: To a balancer, create: route, wanted: {name: r, other: $P/regions/r/forwardingRules/f}}
  - {title: To an address, create: route, wanted: {name: r, other: 10.0.0.1}}
  - {title: A spare subnet for proxies does not serve, list: subnetwork, replies: {aggregated/subnetworks: {items: {regions/r: {subnetworks: [{selfLink: s, purpose: REGIONAL_MANAGED_PROXY, role: BACKUP}]}}}}}
  - title: Private NAT leads to no internet
    list: router
    replies:
      aggregated/routers:
        items:
          regions/r:
            routers: [{selfLink: private, nats: [&private {type: PRIVATE, subnetworks: [name: s]}]}, {selfLink: all, nats: [sourceSubnetworkIpRangesToNat: ALL_SUBNETWORKS_ALL_IP_RANGES]}]
  - {title: So it is left alone, delete: nat_entry, live: *entry, replies: {GET: {nats: [*private]}}}
  - {title: A router gets its NAT with the first subnet, create: nat_entry, wanted: *entry, replies: {GET: {}}}
  - {title: A managed certificate is named with its API, <<: *proxy, update: https_proxy, wanted: {certificate: *managed}}
  - {title: A proxy gets another map, <<: *proxy, update: https_proxy, wanted: {url_map: other}}
  - title: A managed certificate is listed under the project's id
    list: https_proxy
    replies:
      aggregated/targetHttpsProxies:
        items:
          regions/r:
            targetHttpsProxies: [{selfLink: $P/regions/r/targetHttpsProxies/p, sslCertificates: [//certificatemanager.googleapis.com/projects/1/locations/r/certificates/c]}, {selfLink: bare}]
  - title: An endpoint's connection is its state
    list: forwarding_rule
    replies:
      aggregated/forwardingRules:
        items:
          regions/r:
            forwardingRules: [{selfLink: a, pscConnectionStatus: PENDING, IPAddress: 10.0.0.1}, {selfLink: b, pscConnectionStatus: CLOSED}, {selfLink: c, pscConnectionStatus: REJECTED}]
  - {title: A check over TLS, create: health_check, wanted: {name: h, region: r, protocol: HTTPS}}
  - {title: Another's endpoints are not read, list: endpoint_group, replies: {aggregated/networkEndpointGroups: {items: {zones/z: {networkEndpointGroups: [selfLink: g]}}}}}
  - {title: An endpoint is attached, create: endpoint, wanted: {group: $P/zones/z/networkEndpointGroups/g, instance: vm, port: 80}}
  - {title: A backend is added, create: backend, wanted: *backend, replies: {GET: {fingerprint: f}}}
  - {title: One that has gone needs no call, delete: backend, live: *backend, replies: {GET: {}}}
