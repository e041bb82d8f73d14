provider: azure
parts:
  - &tags {tranche-owner: shop}
  - &ours {tags: *tags}
  - &secret {id: $G/providers/microsoft.keyvault/vaults/safe/secrets/s}
  - &newSecret {store: $G/providers/microsoft.keyvault/vaults/safe, name: g/safe/s, value: v}
  - &container {id: $G/providers/microsoft.storage/storageaccounts/store/blobservices/default/containers/c}
  - &ourContainer {properties: {metadata: {tranche_owner: shop, theirs: a}}}
  - &empty {raw: "<EnumerationResults></EnumerationResults>"}
  - &deleted {name: safe, properties: {tags: *tags, location: East US, vaultId: $G/providers/microsoft.keyvault/vaults/safe}}
cases:
  - title: A secret whose last version has no marks is known by the newest that has
    list: secret
    filter: g/safe/s
    replies:
      safe/secrets/s: {}
      /versions: {value: [{tags: *tags, attributes: {created: 2}}, {tags: {tranche-owner: mail}, attributes: {created: 1}}]}
  - {title: One whose versions may not be read is another's, list: secret, filter: g/safe/s, replies: {safe/secrets/s: {}, /versions: 403 Forbidden}}
  - {title: A name that none can have is not asked for, list: secret, filter: g/safe/../s}
  - {title: Nor is no name, list: secret}
  - title: A deleted secret of ours is recovered
    create: secret
    wanted: *newSecret
    replies: &buried {"vaults/safe ": {}, PUT: 409 Conflict ObjectIsDeletedButRecoverable, GET /deletedsecrets: *ours}
  - {title: Another's is not, create: secret, wanted: *newSecret, replies: {<<: *buried, GET /deletedsecrets: {}}}
  - {title: A secret gets a new value, <<: *secret, update: secret, wanted: {value: v}, replies: {GET: *ours}}
  - {title: While it is ours, <<: *secret, update: secret, wanted: {value: v}, replies: {GET: {value: []}}}
  - {title: "It is deleted, and then purged", <<: *secret, delete: secret, polls: 1, replies: {GET: *ours}}
  - {title: If that is allowed, <<: *secret, delete: secret, polls: 1, replies: {GET: *ours, deletedsecrets: 403 Forbidden}}
  - {title: And still to do, <<: *secret, delete: secret, polls: 1, replies: {GET: *ours, deletedsecrets: 404 SecretNotFound}}
  - title: A deleted vault of ours in another group is purged
    create: vault
    wanted: {group: $S/resourcegroups/h, name: safe, location: eastus}
    replies: &deletedVault {GET*deletedVaults: {value: [*deleted]}}
  - {title: So is one in another region, create: vault, wanted: {group: $G, name: safe, location: westus}, replies: *deletedVault}
  - title: A vault that holds a secret stays
    delete: vault
    id: $G/providers/microsoft.keyvault/vaults/safe
    replies: {safe/secrets: {value: [name: s]}}
  - {title: Only a store has contents, list: content, filter: safe}
  - {title: And no name has none, list: content}
  - {title: Another's container is not looked into, list: container, filter: g/store/c, replies: {containers/c: {}}}
  - {title: One that may not be looked into is not empty, list: container, filter: g/store/c, replies: {containers/c: *ourContainer, comp=list: 403 Forbidden}}
  - {title: An empty one is deleted, <<: *container, delete: container, replies: {GET*containers/c: *ourContainer, comp=list: *empty}}
  - {title: A gateway's page does not pass for emptiness, <<: *container, delete: container, replies: {comp=list: {raw: <html>}}}
  - {title: Opening one keeps its metadata, <<: *container, update: container, wanted: {public_read: true}, replies: {GET: *ourContainer}}
  - {title: Only marks go into a new one's, create: container, wanted: {store: $G/s, name: g/store/c}, set: {team: a}}
  - {title: No group takes the name of a claim, create: group, wanted: {name: Tranche-Claim-a}}
  - {title: An empty group is deleted, delete: group, id: $G, replies: {GET: *ours, "g/resources ": {value: []}}}
  - title: What no other listing shows is an occupant of its group
    list: occupant
    replies:
      /resources:
        value:
          - {id: $G/a, type: Microsoft.Compute/virtualMachines/extensions}
          - {id: $G/b, type: Microsoft.Network/privateDnsZones/virtualNetworkLinks}
          - {id: $G/c, type: Microsoft.Web/sites}
  - {title: A claim that is going is none, readClaim: true, replies: &going {GET: {tags: {tranche-claim-0: YQ==}, properties: {provisioningState: Deleting}}}}
  - {title: And needs no removing, writeClaim: null, replies: *going}
  - {title: A claim is removed with its group, writeClaim: null, replies: {GET: {}, /resources: {value: []}}}
