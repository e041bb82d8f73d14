/* A native kind: one sort of thing that a venue holds, as a table. */
#pragma once

#include "common/model/findings.h"

typedef struct Kind Kind;
typedef struct Resource Resource;
typedef struct Snapshot Snapshot;

typedef enum {
    AS_TEXT,
    AS_INTEGER,
    AS_BOOL,
    AS_CIDR,
    AS_REFERENCE, /* the id of a `target` */
    AS_DOCUMENT,  /* any JSON */
    AS_SECRET,    /* text when it is wanted; resource_fingerprint of it when it is observed */
} FieldType;

typedef enum {
    CHANGE_REPLACE,
    CHANGE_UPDATE,
    CHANGE_GROW,  /* an update, but more than was asked for is no difference */
    CHANGE_NEVER, /* sent with the create, and never compared */
    CHANGE_NONE,  /* the venue's own word, such as an address: only ever read */
} Change;

/* A wanted resource that leaves a field out does not mind what it holds. With null there, it
 * wants the field to be absent. One that a live resource lacks differs from any value.
 */
typedef struct {
    const char *name;
    const Kind *target; /* of a reference */
    FieldType type;
    Change change;
    bool many; /* an array, whose order does not count */

    bool parent;  /* of a child, which is ours if all its parents are */
    bool cascade; /* the resource goes by itself when its target is deleted */

    /* No two resources in one `within` may hold the same value, or ranges that overlap. */
    bool unique;
    bool indexed; /* snapshot_find can look for it */
    /* The venue does not tell it reliably, so the create also writes it to a tag. Text only,
     * or the fingerprint of a secret. */
    bool recorded;

    bool unsaid; /* the plan of a create leaves it out, since it would tell a reader nothing */

    /* For the adapter alone: where it goes in a create, and where it is in a reply. */
    const char *request;
    const char *reply;
} Field;

typedef struct {
    size_t shortest, longest;
    const char *pattern; /* a regular expression for the whole name, or NULL */
    const char *advice;  /* what the pattern asks, to follow "it takes" */
    bool caseless;       /* names that differ only in case are the same */
} NameRule;

/* What happens when a create whose answer was lost is sent again. */
typedef enum {
    REPEAT_REFUSED, /* a unique field stops it */
    REPEAT_TOKEN,   /* the same token gives the same resource */
    REPEAT_UNSAFE,  /* there would be two */
} Repeat;

/* Reports what the venue would refuse. `world` is the venue just after a create or an update of
 * `resource`, or just before its delete. References are ids by then. */
typedef void (*Rule)(const Resource *resource, Snapshot *world, Findings *findings);

struct Kind {
    const char *name;    /* aws.subnet */
    const char *noun;    /* "subnet", for messages */
    const Field *fields; /* up to a zeroed one */

    /* The name is the field "name" or, if there is none, the tag `name_tag`. */
    const NameRule *naming;
    const char *name_tag;
    const char *within; /* the reference field that bounds uniqueness. NULL: the region */

    /* It carries no tags, and is known by its `within` and its one unique field. */
    bool child;
    /* Its tags are the marks alone, which are written once, with the create. */
    bool fixed_tags;
    bool serial;        /* the venue changes one at a time in each `within` */
    bool interruptible; /* it takes an update while it is busy, which may be what it waits for */
    bool global;        /* its region is "" */
    bool holds_data;    /* or something else that a new one would not bring back */
    Repeat repeat;

    const Kind *listed_with; /* the kind whose listing brings these too */
    bool by_name;            /* there is no listing of all: each is read by its unique "name" */
    bool slow; /* its listing costs calls for each resource, so it is read less often */
    /* A Venue may lack the right to list it, so that is done only for a Blueprint that has one. */
    bool seldom;
    /* A replacement with another name, in the same `within`, is ready before the old one goes. */
    bool hands_over;
    /* Facts such as images and zones, which nobody owns. Adds what to take for true offline. */
    void (*assume)(const char *region, const char *filter, GPtrArray *resources);

    /* Kinds whose deletes must come first although they hold no reference to it, up to a NULL. */
    const Kind *const *outlives;
    const Rule *rules, *delete_rules; /* up to a NULL */

    /* What it counts against quota.h's quotas: one of `quota`, and what `uses` charges. That may
     * read only the fields that lowering gives plainly. */
    const char *quota;
    void (*uses)(const Resource *resource, json_t *amounts);

    const void *wire; /* the adapter's own */
};

#define field_each(field, kind) for (const Field *field = (kind)->fields; field->name; field++)

const Field *kind_field(const Kind *kind, const char *name);

/* Whether a live resource may hold `value` there. NULL, for none, always fits. */
bool field_fits(const Field *field, const json_t *value);

/* What stands for `text` where values of the field are compared. The caller frees it. */
char *kind_fold(const Kind *kind, const char *field, const char *text);

/* `kinds` end with NULL, which is also the answer if none has the name. */
const Kind *kind_find(const Kind *const *kinds, const char *name);

/* The unique field of a child kind. */
const Field *kind_identity(const Kind *kind);
