provider: azure
parts:
  - &tags {tranche-owner: shop}
  - &ours {tags: *tags}
  - &net {group: $G, name: net}
  - &located {http: 202, headers: {location: "https://127.0.0.1/where"}}
replies:
  0/providers/: {value: []}
cases:
  - title: What uses a subnet is listed, unless another listing shows it
    list: network
    replies:
      Network/virtualNetworks:
        value:
          - id: $N/virtualnetworks/net
            properties:
              subnets:
                - {}
                - id: $N/virtualnetworks/net/subnets/theirs
                  properties:
                    ipConfigurations: [id: $N/applicationgateways/gw/ip, id: $C/virtualmachinescalesets/s/virtualmachines/0/ip]
                - id: $N/virtualnetworks/net/subnets/ours
                  properties:
                    delegations: [properties: {serviceName: Microsoft.DBforMySQL/flexibleServers}]
                    serviceAssociationLinks: [id: $N/link]
      /networkSecurityGroups:
        value: [id: $N/a, {id: $N/b, tags: {tranche-subnet_path: g/net/gone}}, {id: $N/c, tags: {<<: *tags, tranche-subnet_path: g/net/ours}}]
  - title: Routes come with their table
    list: route_table
    replies: {Network/routeTables: {value: [{id: $N/routetables/t, properties: {routes: [{id: $N/routetables/t/routes/r, properties: {provisioningState: Failed}}]}}]}}
  - title: A NAT gateway's new address replaces only the first
    update: nat_gateway
    id: $N/nat
    wanted: {address: new}
    replies: &nat {GET: {tags: *tags, properties: {publicIpAddresses: [id: old, id: theirs, id: new]}}}
  - {title: A repair leaves them all, update: nat_gateway, id: $N/nat, wanted: {healthy: true}, replies: *nat}
  - title: Others' rules are read with their lists and source ports
    list: security_group
    replies:
      /networkSecurityGroups:
        value:
          - id: $N/g
            properties:
              securityRules:
                - properties: {direction: Inbound, priority: 1, access: Allow, protocol: Tcp, sourcePortRange: "53", destinationPortRanges: ["80", 443], sourceAddressPrefix: a, destinationAddressPrefix: b}
  - title: A gateway that was wired otherwise shows it
    list: gateway
    replies:
      /applicationGateways:
        value:
          - {id: $N/public}
          - {id: $N/private, properties: {frontendIPConfigurations: [properties: {privateIPAddress: 10.0.0.4}]}}
          - {id: $N/edited, properties: {sslCertificates: [name: c], httpListeners: [properties: {sslCertificate: {id: c}}]}}
  - {title: New targets alone rewrite the lists, update: gateway, id: $N/gw, wanted: {targets: []}, replies: {GET: *ours}}
  - title: Only our zones' links are read
    list: dns_zone
    replies: {/privateDnsZones: {value: [id: $N/theirs, {id: $N/ours, tags: *tags}]}, ours/virtualNetworkLinks: {value: []}}
  - title: Only roles of our identities are grants
    list: identity
    replies:
      /userAssignedIdentities: {value: [{id: $G/i, tags: *tags, properties: {principalId: p}}]}
      /roleAssignments: {value: [{id: $G/a, properties: {principalId: q}}]}

  - {title: A create that has failed at once is told, create: network, wanted: *net, replies: {PUT: {properties: {provisioningState: Canceled}}}}
  - title: One with no link is asked about by its id, and has failed if that goes
    create: network
    wanted: *net
    polls: 2
    replies: {PUT: {properties: {provisioningState: Updating}}, GET: [404 NotFound, {properties: {provisioningState: Updating}}, 404 NotFound]}
  - {title: After a 202 it may not be there yet, create: network, wanted: *net, polls: 1, replies: {PUT: {http: 202}}}
  - {title: A location may move, create: network, wanted: *net, polls: 2, replies: {PUT: *located, /where: {http: 202, headers: {location: "https://127.0.0.1/there"}}, /there: {}}}
  - {title: Its refusal is the verdict, create: network, wanted: *net, polls: 1, replies: {PUT: *located, /where: 400 InvalidRange}}
  - {title: But not a lack of rights to ask, create: network, wanted: *net, polls: 1, replies: {PUT: *located, /where: 403 AuthorizationFailed}}
  - {title: Nor a proxy's page, create: network, wanted: *net, polls: 1, replies: {PUT: *located, /where: {http: 404, raw: <html>}}}
  - {title: A delete with no link lingers, delete: network, id: $N/net, replies: {GET: *ours, DELETE: {http: 202}}}
  - {title: A reply about something else is not believed, delete: network, id: $N/net, replies: {GET: {id: other}}}
  - {title: Nor an item with no id, list: network, replies: {Network/virtualNetworks: {value: [{}]}}}
  - {title: Nor another subscription, identify: true, replies: {GET: {subscriptionId: other}}}
  - {title: A region must look like one, identify: true, access: {spec: {region: a/b}}}
  - {title: An endpoint must be a URL, identify: true, access: {spec: {endpoint: here}}}
  - {title: A Secret needs each id, identify: true, access: {secret: {AZURE_CLIENT_ID: ""}}}
  - {title: As a UUID, identify: true, access: {secret: {AZURE_SUBSCRIPTION_ID: ../a}}}
  - {title: And its secret, identify: true, access: {secret: {AZURE_CLIENT_SECRET: " "}}}
  - {title: It cannot stand beside an identity, identify: true, access: {spec: {credentials: {workloadIdentity: {}}}}}
