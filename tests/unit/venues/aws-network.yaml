provider: aws
parts:
  - &ours [{Key: tranche-owner, Value: shop}]
  - &rules {ingress: ["tcp/22 10.0.0.0/8"]}
  - &old {ingress: ["tcp/80 10.0.0.0/8"]}
  - &full 400 RulesPerSecurityGroupLimitExceeded
cases:
  - {title: New rules come before old ones go, update: security_group, live: *old, wanted: *rules}
  - {title: Unless there is no room for both, update: security_group, live: *old, wanted: *rules, replies: {Authorize: [*full, {}]}}
  - title: A rule that is there already has the group read again
    update: security_group
    live: *old
    wanted: *rules
    replies:
      Authorize: [400 InvalidPermission.Duplicate, {}]
      DescribeSecurityGroups: &group {securityGroupInfo: [groupId: x]}
  - title: So does one that has gone
    update: security_group
    live: *old
    wanted: {ingress: []}
    replies: {Revoke: 400 InvalidPermission.NotFound, DescribeSecurityGroups: *group}
  - title: A route to a VM with several interfaces goes to the first
    create: route
    wanted: {table: t, destination: 0.0.0.0/0, instance: i-1}
    replies:
      CreateRoute: [400 InvalidInstanceID, {}]
      DescribeInstances: {reservationSet: [instancesSet: [{instanceId: i-1, networkInterfaceSet: [{networkInterfaceId: eni-1, attachment: {deviceIndex: 0}}]}]]}
  - {title: Any other route has one try, update: route, live: {table: t, destination: 0.0.0.0/0}, wanted: {nat: nat-1}}
  - title: Our main table stays in its VPC, and AWS's own routes are not listed
    list: route_table
    replies:
      DescribeRouteTables:
        routeTableSet: [{routeTableId: t, vpcId: v, tagSet: *ours, associationSet: [main: true], routeSet: [{destinationCidrBlock: 169.254.171.0/24, gatewayId: VpcLattice}]}]
  - title: A balancer that goes during a listing does not hide the others' tags
    list: load_balancer
    replies:
      DescribeLoadBalancers: {LoadBalancers: [LoadBalancerArn: ours, LoadBalancerArn: gone, LoadBalancerArn: theirs]}
      DescribeTags*=gone: 400 LoadBalancerNotFound
      DescribeTags: {TagDescriptions: [{ResourceArn: ours, Tags: *ours}]}
      DescribeListeners:
        Listeners:
          - ListenerArn: l
            Protocol: HTTPS
            Certificates: [CertificateArn: c]
            DefaultActions: [{Type: forward, ForwardConfig: {TargetGroups: [TargetGroupArn: g]}}]
  - title: A create that gives back another's balancer is refused
    create: load_balancer
    wanted: {name: b}
    replies: &made {CreateLoadBalancer: {LoadBalancers: [LoadBalancerArn: b]}}
  - {title: One whose tags do not show yet is ours, create: load_balancer, wanted: {name: b}, replies: {<<: *made, DescribeTags: 400 LoadBalancerNotFound}}
  - {title: A balancer gets new subnets, update: load_balancer, wanted: {subnets: [a, b]}}
  - {title: Or new groups, update: load_balancer, wanted: {groups: [a]}}
  - title: A listener with a certificate gets a policy for TLS
    create: listener
    wanted: &secure {balancer: b, protocol: HTTPS, certificate: c, group: g}
    replies: {CreateListener: {Listeners: [{ListenerArn: l, Certificates: [CertificateArn: c]}]}}
  - {title: Also when it changes to TLS, update: listener, wanted: *secure}
  - {title: But a new certificate leaves the policy alone, update: listener, live: *secure, wanted: {certificate: d}}
  - title: Only targets that are registered on the group's port count
    list: target_group
    replies:
      DescribeTargetGroups: {TargetGroups: [{TargetGroupArn: g, Port: 80}]}
      DescribeTags: {TagDescriptions: [{ResourceArn: g, Tags: *ours}]}
      DescribeTargetHealth:
        TargetHealthDescriptions:
          - {}
          - {Target: {Id: counts}}
          - {Target: {Id: elsewhere, Port: 81}}
          - {Target: {Id: leaves}, TargetHealth: {State: draining}}
          - {Target: {Id: left}, TargetHealth: {Reason: Target.NotRegistered}}
  - {title: A target is registered, create: target, wanted: &target {group: g, instance: i}}
  - {title: And deregistered, delete: target, live: *target}
  - {title: One whose VM has gone is absent, delete: target, live: *target, replies: {Deregister: 400 InvalidTarget}}
