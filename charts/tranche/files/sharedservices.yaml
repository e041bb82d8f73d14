# Generated from crds/sharedservices.yaml by hack/generate. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sharedservices.tranche.dev
spec:
  group: tranche.dev
  scope: Cluster
  names:
    kind: SharedService
    listKind: SharedServiceList
    plural: sharedservices
    singular: sharedservice
    categories: [tranche]
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Type, type: string, jsonPath: .spec.type}
    - {name: Total, type: integer, jsonPath: .status.capacity.total}
    - {name: Used, type: integer, jsonPath: .status.capacity.used}
    - {name: Retained, type: integer, jsonPath: .status.capacity.retained}
    - {name: Free, type: integer, jsonPath: .status.capacity.free}
    - {name: Waiting, type: integer, jsonPath: .status.capacity.waiting}
    - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
    - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    - name: Message
      type: string
      jsonPath: '.status.conditions[?(@.type=="Ready")].message'
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        description: >-
          A SharedService is a pool of server instances that a platform team offers to app teams,
          and the plans on offer. App teams take shares of it with Slices, and cannot read it.
          Taking something away never harms a running tenant: removing an instance or a plan,
          lowering maxSlices or narrowing allowedNamespaces stops new placements, while Secrets and
          data stay. Deleting a SharedService waits for its Slices.
        properties:
          apiVersion:
            description: The API group and version, tranche.dev/v1alpha1.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: The servers, and who may have what on them.
            type: object
            required: [type, allowedNamespaces]
            properties:
              type:
                description: What the instances run. Immutable.
                type: string
                enum: [keycloak, mysql, postgresql, rabbitmq, redis, s3] # hack/generate keeps this
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: is immutable; make a new SharedService for another type
              allowedNamespaces: &selector
                description: >-
                  The namespaces whose Slices may use this service, by their labels. {} means all.
                  The label kubernetes.io/metadata.name selects namespaces by name.
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  matchLabels: &labels
                    description: Labels that must all be present, with these values.
                    type: object
                    maxProperties: 64
                    additionalProperties: &label-value
                      type: string
                      maxLength: 63
                      pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$'
                    x-kubernetes-validations:
                    - rule: >-
                        self.all(k, k.indexOf('/') <= 253 && k.matches(
                        '^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                      message: keys must be label names, such as region or example.com/team
                  matchExpressions:
                    description: Requirements that must all hold, as well as matchLabels.
                    type: array
                    maxItems: 32
                    x-kubernetes-list-type: atomic
                    items:
                      type: object
                      required: [key, operator]
                      properties:
                        key:
                          description: The label to look at.
                          type: string
                          maxLength: 317
                          pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
                          x-kubernetes-validations:
                          - rule: self.indexOf('/') <= 253
                            message: the prefix must be at most 253 characters long
                        operator:
                          description: >-
                            In and NotIn compare the label's value with values. Exists and
                            DoesNotExist ask only whether the label is there.
                          type: string
                          enum: [In, NotIn, Exists, DoesNotExist]
                        values:
                          description: At least one for In and NotIn. None for the other operators.
                          type: array
                          maxItems: 1000
                          x-kubernetes-list-type: atomic
                          items: *label-value
                      x-kubernetes-validations:
                      - rule: >-
                          (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                        fieldPath: .values
                        message: In and NotIn need values; Exists and DoesNotExist take none
              placement:
                description: >-
                  Where a new Slice goes, of the instances that could take it. Spread picks the
                  emptiest, which evens out the load. Pack picks the fullest, which keeps others free.
                type: string
                enum: [Spread, Pack]
                default: Spread
              spares:
                description: >-
                  How many empty tenants to make ahead on each instance, so that a new Slice need not
                  wait for one. For PostgreSQL they are closed databases. They take no place.
                type: integer
                format: int32
                minimum: 0
                maximum: 1000
                default: 0
              scope:
                description: >-
                  Keeps apart the tenants of clusters that share a server: give each cluster its own.
                  A second cluster with the same service name and scope stalls with Conflict.
                  Immutable, since tenants' names on the server derive from it.
                type: string
                maxLength: 63
                default: ""
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: is immutable, since tenants' names on the server derive from it
              suspend:
                description: Stops all changes to this service, deletion included. Secrets go on working.
                type: boolean
              instances:
                description: The servers that Slices are placed on. With none, Slices wait.
                type: array
                maxItems: 1000
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  x-kubernetes-validations:
                  - rule: has(self.maxSlices) || self.state == 'RestoreSource'
                    fieldPath: .maxSlices
                    reason: FieldValueRequired
                    message: say how many Slices the instance may hold
                  - rule: "[has(self.secretRef), has(self.vault)].exists_one(x, x)"
                    fieldPath: .secretRef
                    message: needs exactly one of secretRef and vault
                  properties:
                    name: &name
                      description: The instance's name, unique in this service. Its Slices show it.
                      type: string
                      maxLength: 253
                      pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                    secretRef:
                      description: >-
                        The Secret with the admin's credentials: host, port, username and password,
                        or one uri. The spellings of CloudNativePG, Zalando, Crossplane and Bitnami
                        work too. A change to it is noticed within one drift interval. For
                        PostgreSQL the admin needs CREATEDB and CREATEROLE, and need not be a
                        superuser.
                      type: object
                      required: [namespace, name]
                      properties:
                        namespace: &namespace
                          description: The Secret's namespace.
                          type: string
                          maxLength: 63
                          pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'
                        name:
                          <<: *name
                          description: The Secret's name.
                        keys: &keys
                          description: Which key holds what, for a Secret with other spellings.
                          type: object
                          properties:
                            host: &key
                              description: The key that holds the server's host.
                              type: string
                              maxLength: 253
                              pattern: '^[-._a-zA-Z0-9]+$'
                            port:
                              <<: *key
                              description: The key that holds the server's port.
                            username:
                              <<: *key
                              description: The key that holds the admin's name.
                            password:
                              <<: *key
                              description: The key that holds the admin's password.
                            uri:
                              <<: *key
                              description: The key that holds address and credentials as one URI.
                            database:
                              <<: *key
                              description: The key that names the database the admin connects to.
                            ca:
                              <<: *key
                              description: The key that holds the CA's certificates, in PEM.
                    vault:
                      description: >-
                        An entry in Vault with the admin's credentials, in place of secretRef. It has
                        the keys that the Secret would have.
                      type: object
                      required: [name, path]
                      properties:
                        name:
                          <<: *name
                          description: The name of a Vault.
                        path:
                          description: The entry's path below the Vault's mount, as in team/orders.
                          type: string
                          maxLength: 1024
                          pattern: '^\.?[-A-Za-z0-9_@=+:~][-A-Za-z0-9_.@=+:~]*(/\.?[-A-Za-z0-9_@=+:~][-A-Za-z0-9_.@=+:~]*)*$'
                        namespace:
                          <<: *namespace
                          description: >-
                            The Kubernetes namespace whose identity logs in, and which the Vault must
                            allow. Default: the operator's.
                        keys:
                          <<: *keys
                          description: Which key holds what, for an entry with other spellings.
                    host: &host
                      description: >-
                        The server's DNS name or IP address. It replaces the Secret's, if that has
                        one.
                      type: string
                      maxLength: 253
                      x-kubernetes-validations:
                      # Patterns, since Kubernetes 1.30 does not take isIP() in a new rule.
                      - rule: >-
                          self.matches('^(?i)([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?([.]|$))+$') ||
                          self.matches('^(?i)([0-9a-f]{0,4}:){2,7}([0-9a-f]{0,4}|[0-9]+([.][0-9]+){3})$')
                        message: must be a DNS name or an IP address, with no scheme, port or brackets
                    port: &port
                      description: >-
                        The server's port. Default: the Secret's, or else the type's usual one.
                      type: integer
                      format: int32
                      minimum: 1
                      maximum: 65535
                    settings: &settings
                      description: >-
                        What the service's type needs beside an address and credentials, such as an
                        S3 instance's region. Each replaces the Secret's key of that name.
                      type: object
                      maxProperties: 16
                      additionalProperties: {type: string, maxLength: 2048}
                    maxSlices:
                      description: >-
                        How many places the instance has. Each Slice takes one, and so does each
                        retained tenant. Lowering it removes nobody.
                      type: integer
                      format: int32
                      minimum: 0
                    labels:
                      <<: *labels
                      description: Labels for the instanceSelector of plans and Slices to match.
                    state:
                      description: >-
                        Active takes new Slices. Cordoned keeps those it has and takes no more.
                        Draining moves them to other instances. RestoreSource is a restored copy of
                        an instance, which Slices name in spec.source to be filled from it.
                      type: string
                      enum: [Active, Cordoned, Draining, RestoreSource]
                      default: Active
                    adopt:
                      description: >-
                        Existing databases, realms, vhosts or buckets to take in, with their names,
                        data and logins. tranche import prints these entries.
                      type: array
                      maxItems: 5000
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items:
                        type: object
                        required: [name, slice]
                        properties:
                          name:
                            description: Its name on the server.
                            type: string
                            minLength: 1
                            maxLength: 255
                          slice:
                            description: The Slice that gets it, as NAMESPACE/NAME.
                            type: string
                            maxLength: 317
                            pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?/[a-z0-9]([-a-z0-9.]*[a-z0-9])?$'
                    tls: &tls
                      description: How connections are protected, the operator's and the tenants' alike.
                      type: object
                      default: {}
                      properties:
                        mode:
                          description: >-
                            Verify encrypts, and checks the server's certificate and name against
                            caRef, or else the admin Secret's ca.crt, or else the system's CAs.
                            Require encrypts without checking. Disable does not encrypt.
                          type: string
                          enum: [Verify, Require, Disable]
                          default: Verify
                        caRef:
                          description: >-
                            Where the CA's certificates are, if not in the admin Secret. Tenants get
                            a copy, as ca.crt.
                          type: object
                          required: [namespace, name]
                          properties:
                            kind:
                              description: The kind of object that holds them.
                              type: string
                              enum: [Secret, ConfigMap]
                              default: Secret
                            namespace:
                              <<: *namespace
                              description: The object's namespace.
                            name:
                              <<: *name
                              description: The object's name.
                            key:
                              <<: *key
                              description: The key that holds them, in PEM.
                              default: ca.crt
                    endpoint:
                      description: >-
                        The address that tenants are given, if not the admin's: a connection
                        pooler's, say. The operator tries each credential there before it is
                        published.
                      type: object
                      required: [host]
                      properties:
                        host:
                          <<: *host
                          description: A DNS name or IP address.
                        port:
                          <<: *port
                          description: "The port. Default: the one that the admin connects to."
              plans:
                description: >-
                  What a Slice may ask for. Omitted: one plan named default, with no limits. Using a
                  plan takes the RBAC verb use on the resource plans.tranche.dev, named SERVICE/PLAN,
                  SERVICE/* or */PLAN. The chart gives */default to the edit and admin roles.
                type: array
                maxItems: 128
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name:
                      <<: *name
                      description: The plan's name. A Slice that names no plan gets default.
                    description:
                      description: What the plan is for, for people.
                      type: string
                      maxLength: 4096
                    allowedNamespaces:
                      <<: *selector
                      description: >-
                        Narrows the service's allowedNamespaces for this plan. Under GitOps, where
                        one robot creates every Slice, this is what keeps teams to their plans.
                    instanceSelector:
                      <<: *selector
                      description: >-
                        The instances that the plan's Slices may be placed on, by their labels. A
                        Slice's own selector narrows it further.
                    maxBindings:
                      description: >-
                        How many SliceBindings a Slice may have, its own Secret not counted.
                        Omitted: any number.
                      type: integer
                      format: int32
                      minimum: 0
                    maxSlicesPerNamespace:
                      description: >-
                        How many Slices of this plan a namespace may have. Retained tenants count.
                        Omitted: any number.
                      type: integer
                      format: int32
                      minimum: 0
                    dedicated:
                      description: Gives each Slice of this plan an instance to itself.
                      type: boolean
                    deletionPolicy:
                      description: >-
                        The policy of Slices that set none, as of each Slice's creation. Retain locks
                        the logins and keeps the data. Delete drops everything.
                      type: string
                      enum: [Retain, Delete]
                      default: Retain
                    rotation:
                      description: How the credentials of the plan's Slices and their bindings change.
                      type: object
                      properties:
                        every:
                          description: >-
                            The longest that a credential is published for, such as 720h. Each is
                            replaced up to a tenth earlier, which spreads rotations out. Omitted:
                            only on request.
                          <<: &duration
                            type: string
                            maxLength: 24
                            pattern: '^([0-9]{1,5}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$'
                          x-kubernetes-validations:
                          - rule: duration(self) >= duration('1s')
                            message: must be at least 1s
                        overlap:
                          <<: *duration
                          description: >-
                            How long a credential goes on working once its successor is published.
                          default: 1h
                    retainFor:
                      <<: *duration
                      description: >-
                        How long the data of a deleted Slice is kept before it is dropped, also data
                        that is retained already. Omitted: for ever. Adopted data is always kept.
                    parameters:
                      description: >-
                        Settings of the service's type, such as connectionLimit. The type's page in
                        the manual lists them. Any other is reported in the Ready condition.
                      type: object
                      maxProperties: 64
                      x-kubernetes-preserve-unknown-fields: true
                    overridable:
                      description: The parameters that a Slice or SliceBinding may set for itself.
                      type: array
                      maxItems: 64
                      x-kubernetes-list-type: set
                      items: {type: string, minLength: 1, maxLength: 253}
              moves:
                description: How Slices go from one instance to another.
                type: object
                default: {}
                properties:
                  parallel:
                    description: How many Slices may be leaving one instance at a time.
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 4
                    default: 2
                  keepSourceFor:
                    <<: *duration
                    description: How long the old copy is kept, locked, after a move.
                    default: 24h
              pool:
                description: >-
                  Instances that Tranche makes, beside or instead of the listed ones. Each member
                  is a Blueprint in the operator's namespace.
                type: object
                properties:
                  templates:
                    description: The sorts of member. Of those that suit a Slice, the first grows.
                    type: array
                    maxItems: 16
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [name]
                    items:
                      type: object
                      required: [name, maxInstances, slicesPerInstance, blueprint]
                      x-kubernetes-validations:
                      - rule: self.minInstances <= self.maxInstances
                        fieldPath: .minInstances
                        message: may not be above maxInstances
                      properties:
                        name:
                          <<: *name
                          description: The template's name, from which its members' derive.
                        labels:
                          <<: *labels
                          description: Its members' labels, for instance selectors to match.
                        minInstances:
                          description: How many members it keeps, also with no Slice.
                          <<: &members {type: integer, format: int32, minimum: 0, maximum: 1000}
                          default: 0
                        maxInstances:
                          <<: *members
                          description: How many it may have. Lowering it removes only empty ones.
                        slicesPerInstance:
                          description: The places of each member.
                          type: integer
                          format: int32
                          minimum: 1
                          maximum: 1000000
                        headroom:
                          description: It grows when its members have fewer free places than this.
                          type: integer
                          format: int32
                          minimum: 0
                          maximum: 1000000
                          default: 0
                        shrinkAfter:
                          <<: *duration
                          description: >-
                            How long a member must have been empty before it is deleted. Default:
                            ten drift intervals, which is 5m.
                        version:
                          description: >-
                            What a new member's version must start with, such as "16". Default: that
                            of the blueprint's managed.database, if it has just one.
                          type: string
                          maxLength: 32
                        tls: *tls
                        settings: *settings
                        blueprint:
                          description: >-
                            A Blueprint's spec, whose outputs are the admin Secret. If it declares
                            the variable member, that is the member's number. Its Venue must allow
                            the operator's namespace.
                          type: object
                          required: [venue]
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            venue:
                              <<: *name
                              description: The Venue on which members are made.
          status:
            description: What the operator last saw. Only the operator writes it.
            type: object
            # Tools that read kstatus would take an object with no status for healthy.
            default: {observedGeneration: -1}
            properties:
              observedGeneration:
                description: >-
                  The metadata.generation that this status describes, or -1 until the operator
                  has seen the object.
                type: integer
                format: int64
              conditions:
                description: >-
                  Ready says whether it works. Beside Ready=False stands either Reconciling=True
                  (it may come right by itself) or Stalled=True (a person must act, after which
                  it recovers unaided).
                type: array
                maxItems: 16
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status, reason, message, lastTransitionTime]
                  properties:
                    type:
                      description: What the condition is about, such as Ready.
                      type: string
                      maxLength: 316
                    status:
                      description: Whether the condition holds.
                      type: string
                      enum: ["True", "False", Unknown]
                    reason:
                      description: |-
                        The cause in a word; message has the next step. The usual ones:
                        Available: every instance is ready.
                        AdminSecretNotFound, AdminSecretInvalid: a Secret or key is missing.
                        VaultNotFound, VaultIdentityNotFound, VaultUnreachable, VaultSealed,
                        VaultRefused: the admin's credentials cannot be read from Vault.
                        AdminRefused: the server does not accept the admin.
                        InstanceUnreachable: a server cannot be reached.
                        InstanceRemoved: an instance that is no longer listed has Slices.
                        Invalid: a plan's parameters are wrong.
                        Conflict: another cluster holds this name and scope on a server.
                        PoolGrowing: its first member is being built.
                        MemberFailed: a member of its pool could not be built or admitted.
                        InUse: the deletion waits for Slices.
                      type: string
                      minLength: 1
                      maxLength: 1024
                    message:
                      description: The cause and the next step, for people.
                      type: string
                      maxLength: 32768
                    lastTransitionTime:
                      description: When status last changed.
                      type: string
                      format: date-time
                      maxLength: 64
                    observedGeneration:
                      description: The metadata.generation that the condition describes.
                      type: integer
                      format: int64
                      minimum: 0
              lastHandledReconcile:
                description: >-
                  The value of the annotation tranche.dev/reconcile that was last acted on. Give
                  the annotation a new value to ask for a check now, and wait for it here.
                type: string
                # Whatever fits in an annotation must fit here, or status could not be written.
                maxLength: 262144
              lastHandledPurge:
                description: >-
                  The value of the annotation tranche.dev/purge that was last acted on.
                  tranche purge sets it, to drop retained data.
                type: string
                maxLength: 262144
              lastHandledRelease:
                description: >-
                  The value of the annotation tranche.dev/release that was last acted on.
                  tranche release sets it, to let a tenant go.
                type: string
                maxLength: 262144
              lastHandledTakeover:
                description: >-
                  The value of the annotation tranche.dev/takeover that was last acted on.
                  tranche takeover sets it, to take tenants from a lost cluster.
                type: string
                maxLength: 262144
              lastHandledImport:
                description: >-
                  The value of the annotation tranche.dev/import that was last acted on.
                  tranche import sets it, to fill status.unmarked.
                type: string
                maxLength: 262144
              begun:
                description: >-
                  The purge or release that is under way. After a restart it tells data that this
                  request has removed from data that was never there.
                type: object
                maxProperties: 8
                additionalProperties: {type: string, maxLength: 262144}
              refusals:
                description: Why the last purge, release, takeover or import was not done, if it was not.
                type: object
                maxProperties: 8
                additionalProperties: {type: string, maxLength: 32768}
              unmarked:
                description: What the last import found on the servers that is no tenant's.
                type: array
                maxItems: 2000
                x-kubernetes-list-type: atomic
                items:
                  type: object
                  properties:
                    instance:
                      description: The instance that has it.
                      type: string
                      maxLength: 253
                    name:
                      description: Its name on the server.
                      type: string
                      maxLength: 1024
                    obstacle:
                      description: Why it cannot be adopted as it is.
                      type: string
                      maxLength: 32768
              retained:
                description: >-
                  The data of deleted Slices, and the old copies of moved ones: the 1,000 oldest.
                type: array
                maxItems: 1000
                x-kubernetes-list-type: atomic
                items:
                  type: object
                  properties:
                    slice:
                      description: Whose it was, as NAMESPACE/NAME.
                      type: string
                      maxLength: 317
                    instance:
                      description: The instance that has it.
                      type: string
                      maxLength: 253
                    name:
                      description: Its name on the server.
                      type: string
                      maxLength: 1024
                    movedTo:
                      description: For an old copy, the instance that the Slice went to.
                      type: string
                      maxLength: 253
                    since:
                      description: When it was locked.
                      <<: &time {type: string, format: date-time, maxLength: 64}
                    until:
                      <<: *time
                      description: When it is dropped. Absent if it is kept for ever.
              inventoried:
                description: >-
                  Whether every instance has been read once. Nothing is placed before that, since a
                  Slice's data could be on an instance that was not read.
                type: boolean
              capacity:
                description: Places, over all instances.
                type: object
                properties:
                  total:
                    description: Places in all.
                    type: integer
                    format: int64
                  used:
                    description: Places that Slices hold.
                    type: integer
                    format: int64
                  retained:
                    description: Places that hold the data of deleted Slices.
                    type: integer
                    format: int64
                  free:
                    description: Places that a new Slice could take.
                    type: integer
                    format: int64
                  waiting:
                    description: Slices that wait for a place.
                    type: integer
                    format: int64
                  bindings:
                    description: SliceBindings on this service's Slices.
                    type: integer
                    format: int64
                  maxBindings:
                    description: >-
                      The total of places times the largest maxBindings of any plan. Absent if a
                      plan sets no limit.
                    type: integer
                    format: int64
              instances:
                description: The state of each instance.
                type: array
                # More than spec.instances, to leave room for removed ones that still hold tenants.
                maxItems: 2000
                x-kubernetes-list-type: atomic
                items:
                  type: object
                  required: [name]
                  properties:
                    name:
                      description: The instance's name.
                      type: string
                      maxLength: 253
                    ready:
                      description: Whether the operator can log in to it and manage tenants there.
                      type: boolean
                    used:
                      description: Places that Slices hold.
                      type: integer
                      format: int64
                    retained:
                      description: Places that hold the data of deleted Slices.
                      type: integer
                      format: int64
                    free:
                      description: Places that a new Slice could take.
                      type: integer
                      format: int64
                    version:
                      description: The server's version, as it reports it.
                      type: string
                      maxLength: 1024
                    reason:
                      description: What is wrong with it, in a word.
                      type: string
                      maxLength: 1024
                    message:
                      description: The cause and the next step, for people.
                      type: string
                      maxLength: 32768
              pool:
                description: The state of the pool.
                type: object
                properties:
                  members:
                    description: Its members. Those that have a server are among the instances too.
                    type: array
                    maxItems: 32000
                    x-kubernetes-list-type: atomic
                    items:
                      type: object
                      required: [name]
                      properties:
                        name:
                          description: That of its Blueprint and of its instance.
                          <<: &word {type: string, maxLength: 253}
                        template:
                          <<: *word
                          description: The template that it was made from.
                        number:
                          description: Its number in that template.
                          type: integer
                          format: int64
                        stage:
                          <<: *word
                          description: Building or Found, then Serving, Leaving and Gone.
                        reason:
                          <<: *word
                          description: What is wrong with it, in a word.
                        message:
                          description: The cause and the next step, for people.
                          type: string
                          maxLength: 65536
