/* Lowering: from the neutral graph to the resources that one venue needs for it. Pure.
 *
 * An adapter supplies a Dialect, whose functions call the rest of this header. Lowering is the
 * same for the same design and snapshot. Whatever it chooses (a zone, a range, a device), it must
 * choose again once that exists, so it looks at lowering_live first. */
#pragma once

#include "common/model/catalogue.h"
#include "common/model/design.h"
#include "common/model/snapshot.h"
#include "common/model/value.h"
#include "common/model/wiring.h"

typedef struct Lowering Lowering;

typedef struct {
    const char *class;
    /* Objects come in the design's order. Broken ones do not come, nor those with no region. */
    void (*lower)(Lowering *lowering, const Object *object);
} ClassLowering;

/* The pure half of an adapter. */
typedef struct Dialect Dialect;
struct Dialect {
    const char *provider;         /* aws */
    const char *title;            /* AWS */
    const Kind *const *kinds;     /* up to a NULL */
    const ClassLowering *classes; /* up to a zeroed one. Others need no resource of their own */
    /* With none, the venue has no regions or networks, and only the classes that have a row. */
    const Catalogue *catalogue;
    const Kind *zone;  /* facts whose ids are the names of a region's zones */
    const Kind *quota; /* as in quota.h, and `slow`. NULL if it has none */

    /* Its context is the Lowering, which has no wiring yet at the first calls. */
    NetworkOf network_of;
    /* The range of a readonly network or subnet. If it fails, a finding has said why. */
    bool (*range_of)(Lowering *lowering, const Object *object, Cidr *out);

    /* Optional. Before the first object and after the last, to make and release `notes`. */
    void (*begin)(Lowering *lowering);
    void (*end)(Lowering *lowering);
    /* Optional. Reports tags that the venue would refuse. The marks are among them. */
    Rule check_tags;

    /* Optional. That of what lives inside its managed.cluster, which has no catalogue. */
    const Dialect *guest;
};

/* The one whose kinds are found in this region: itself, or its guest. */
static inline const Dialect *dialect_at(const Dialect *dialect, const char *region)
{
    return dialect->guest && region_is_cluster(region) ? dialect->guest : dialect;
}

typedef struct {
    Resource *resource; /* fields and tags may hold values of value.h. A tag may be added */
    const Object *object;
    const Resource *found; /* for what is only read: the resource on the venue */
    GPtrArray *after;      /* of Wanted: what must be ready first, beside what it refers to */
    /* It serves other objects, as a network's NAT gateway does, so depends_on passes it over. */
    bool incidental;
    /* It leaves a full zone, and what it replaces there is empty, so nothing needs approval. */
    bool evacuates;
    const char *berth;  /* see zone_note_berth. May be NULL */
    const char *anchor; /* for a user: what keeps it in a full zone, and what to do. May be NULL */
    bool broken;        /* private: it reads an attribute that there is none of */
} Wanted;

struct Lowering {
    const Dialect *dialect;
    const Design *design;
    const char *owner;
    Snapshot *snapshot;
    Findings *findings;
    const json_t *sold_out; /* berths, as keys. May be NULL */
    Wiring *wiring;
    void *notes; /* the adapter's own */

    GPtrArray *wanted;              /* of Wanted, in the order that they were added */
    GHashTable *by_key;             /* to Wanted */
    json_t *outputs;                /* the design's, with references for attributes */
    json_t *attributes, *regions;   /* private */
    GStringChunk *texts;            /* private */
    GHashTable *claims;             /* private */
    size_t rules_spent, tags_spent; /* private */
};

/* Borrows its arguments. A reference to a key that nothing has, because that object could not be
 * lowered, is no fault of its own: the planner leaves out what rests on it. */
Lowering *lowering_run(const Dialect *dialect, const Design *design, const char *owner,
                       Snapshot *snapshot, const json_t *sold_out, Findings *findings);
void lowering_free(Lowering *lowering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lowering, lowering_free)

/* Whether nothing is known to be wrong with it. */
bool lowering_is_sound(const Lowering *lowering, const Object *object);

/* Private to the model. */
void lowering_finish(Lowering *lowering);

/* Private to the model: takes `resource` as what is wanted under this part. */
Wanted *lowering_keep(Lowering *lowering, const Object *object, const char *part,
                      Resource *resource);

/* For adapters. `part` is NULL for an object's principal resource. */

/* The venue's id of the object's region, or a guest's cluster; NULL if a finding has said why there
 * is none. */
const char *lowering_region(const Lowering *lowering, const Object *object);

/* Whether it is one of the objects that come to be lowered. It may be NULL. */
bool lowering_can(const Lowering *lowering, const Object *object);

/* Text that lasts as long as the lowering. */
const char *lowering_text(Lowering *lowering, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether this is the first time that anyone claims `what` for the object. */
bool lowering_claim(Lowering *lowering, const Object *object, const char *what);

/* findings_add, or findings_doubt where the venue's facts are only the catalogue's. */
__typeof__(findings_add) *lowering_reporter(const Lowering *lowering);

/* Wants a resource, and takes `fields`. It gets the marks, the tags of its object and folder and,
 * where its kind has a `name_tag`, the object's name with the part after it. The attributes id and
 * name of the object become those of its principal resource. */
Wanted *lowering_add(Lowering *lowering, const Object *object, const char *part, const Kind *kind,
                     json_t *fields);

/* The same for an object that has no place of its own. */
Wanted *lowering_add_in(Lowering *lowering, const Object *object, const char *part,
                        const Kind *kind, const char *region, json_t *fields);

/* The same for a part that the VMs of one `count` share. The first copy holds it, and `fields` are
 * dropped if it is there already. */
Wanted *lowering_share(Lowering *lowering, const Object *vm, const char *part, const Kind *kind,
                       json_t *fields);

/* What was added or found under this part, or NULL. */
Wanted *lowering_get(const Lowering *lowering, const Object *object, const char *part);

/* Finds a readonly object by venue.<provider>.id, or else by name, as its principal resource.
 * `stated`, which it takes, holds plain fields: a name that several have is settled by them, and
 * they must match. NULL, with a finding, if that leaves none or several. */
Wanted *lowering_find(Lowering *lowering, const Object *object, const Kind *kind, json_t *stated);

Wanted *lowering_find_in(Lowering *lowering, const Object *object, const Kind *kind,
                         const char *region, json_t *stated);

/* The same by an id or a name that the adapter has worked out. */
typedef struct {
    const Kind *kind;
    const char *region;
    const char *id, *name; /* the id wins, unless it is NULL */
} Sought;

Wanted *lowering_seek(Lowering *lowering, const Object *object, const Sought *sought,
                      json_t *stated);

/* Our resource under this part, as it is on the venue now, or NULL. Not for children, nor for kinds
 * that are read by name. */
const Resource *lowering_live(Lowering *lowering, const Object *object, const char *part,
                              const Kind *kind);

const Resource *lowering_live_in(Lowering *lowering, const Object *object, const char *part,
                                 const Kind *kind, const char *region);

/* The resource on the venue that `wanted` is, unless one of its fields so far replaces it. What
 * those refer to must have been added. For the same kinds as lowering_live. */
const Resource *lowering_staying(Lowering *lowering, const Wanted *wanted);

/* A value_reference to a part that is added before or after. */
json_t *lowering_refer(const Object *object, const char *part, const char *field);

/* Says what `((address.attribute))` stands for. Takes `value`. */
void lowering_attribute(Lowering *lowering, const Object *object, const char *attribute,
                        json_t *value);

/* For an object that may be several resources: the first offer is its attribute. Takes `id`. */
void lowering_offer_id(Lowering *lowering, const Object *object, json_t *id);

/* The value of MARK_AFTER for these objects, or NULL for none. The caller frees it. */
char *after_mark(const GPtrArray *after);

/* A salt for a name that all of the venue's customers and regions share. The caller frees it. */
char *lowering_global_salt(const Lowering *lowering, const Object *object);

/* A name for something that must be unique on the venue. The principal resource of an object with
 * an exact name has that. Otherwise it is lower-case letters, digits and hyphens, at most `limit`,
 * ending in a hash of the owner, the key and `salt`, which may be NULL. The caller frees it. */
char *lowering_name(const Lowering *lowering, const Object *object, const char *part,
                    const char *salt, size_t limit);
