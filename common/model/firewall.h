/* What firewalls and default policies admit at one interface, the same on every venue. Pure.
 *
 * A rule `to: self` is inbound and one `from: self` is outbound. From self to self is both, among
 * the members: a subnet's range, or the NICs of a network that have the firewall. A rule with no
 * self is inbound where its `to` holds the interface, and outbound where its `from` does.
 *
 * Inbound, every firewall that is present must admit a connection; with none, the default policy
 * decides. Outbound, a default of allow admits everything, and one of deny admits what every
 * firewall that is present does. An isolated subnet's allow reaches only its own range. */
#pragma once

#include "common/model/cidr.h"
#include "common/model/design.h"
#include "common/model/findings.h"

typedef enum {
    INBOUND,
    OUTBOUND
} Direction;

typedef enum {
    PROTOCOL_ALL,
    PROTOCOL_TCP,
    PROTOCOL_UDP,
    PROTOCOL_ICMP
} Protocol;

enum {
    LAST_PORT = 65535
};

/* Connections that may be opened. Replies always pass. */
typedef struct {
    Protocol protocol;
    int first, last; /* the ports; all of them where the protocol has none */
    bool members;    /* the peer is the members of the NIC's firewall, and not `peer` */
    Cidr peer;
    Cidr local; /* with Guarded.by_address, the near addresses that it is for. Zeroed: all */
    const char *description; /* lent by the design, or NULL */
} Permit;

/* An interface, or all those that are alike. Everything is borrowed. */
typedef struct {
    const Design *design;
    const Object *network; /* NULL if the design does not have it */
    const Object *subnet;  /* NULL for a firewall that is attached to nothing */
    Cidr subnet_range;
    Cidr addresses; /* those that it may have: its static one, or else the subnet's range */

    const Object *firewall; /* the NIC's, or NULL */
    const GArray *members;  /* of Cidr: the `addresses` of each NIC that has that firewall */

    /* The venue's rules can name the near end, so a rule may cover part of `addresses`. */
    bool by_address;
    /* The venue applies the subnet's firewall apart, so a NIC's own is not narrowed by it. */
    bool layered;

    /* The range of a network or a subnet, which for a readonly one only the venue knows. If it
     * fails, a finding has said why. */
    bool (*range_of)(const Object *object, Cidr *out, void *context);
    void *context;

    size_t *spent; /* what the design's firewalls have come to so far, at all interfaces */
} Guarded;

/* A new array of Permit, no two alike. NULL, with a finding, if permits cannot say it exactly,
 * or there would be too many. */
GArray *firewall_permits(const Guarded *guarded, Direction direction, Findings *findings);

/* What the default policy of the subnet, or else of the network, says. */
bool firewall_allows_by_default(const Guarded *guarded, Direction direction);

/* Whether a rule goes from self to self. */
bool firewall_joins_members(const Object *firewall);

/* Of TCP, on one port. */
Permit permit_port(int64_t port, Cidr peer);

/* Whether it is for TCP on this port, among others. */
bool permit_reaches(const Permit *permit, int port);

/* "all", "tcp", "udp" or "icmp" */
const char *protocol_name(Protocol protocol);

/* "tcp/22", "udp/5000-5010", "icmp" or "all". The caller frees it. */
char *permit_traffic(const Permit *permit);
