/* One thing on a venue, as it was observed or as it is wanted, and the marks that say whose it is.
 *
 * The marks are tags. Their keys are lower case with hyphens, which every cloud takes. */
#pragma once

#include "common/model/kind.h"

#define MARK_PREFIX "tranche-"
#define MARK_OWNER MARK_PREFIX "owner"
#define MARK_KEY MARK_PREFIX "key"
/* Digests of the keys of the tags that we gave, so that others' tags can be left alone. */
#define MARK_GIVEN MARK_PREFIX "tags"
/* On a parent, with a digest after it: the address of a child that is an object of its own. */
#define MARK_CHILD MARK_PREFIX "child-"
/* The address_digest of each object that it depends on, so that it is deleted before them. */
#define MARK_AFTER MARK_PREFIX "after"
#define MARK_FOLDER MARK_PREFIX "folder"
/* Its object's name, where its own has a hash, so that another Blueprint can find it by that. */
#define MARK_NAME MARK_PREFIX "name"

/* Of the id of a resource that was only simulated. */
#define SIMULATED_PREFIX "simulated-"

typedef enum {
    STATE_READY,
    STATE_BUSY,   /* being made or changed */
    STATE_FAILED, /* it will never be ready, and can only be deleted */
    STATE_GOING,  /* what has gone is not listed at all */
    STATE_AILING, /* it does not work, but may heal, and can be updated */
} State;

/* Shared between threads, and never changed, once it is in a Listing. */
struct Resource {
    const Kind *kind;
    char *region;
    char *id; /* unique among the venue's resources of its kind. NULL while it is only wanted */
    State state;
    char *trouble; /* why it has failed, ails or is busy, fit for the Blueprint's author */
    json_t *fields;
    json_t *tags; /* all of them, marks included */
    char *secret; /* see resource_hold_secret. It is neither copied nor saved */

    /* Its identity in its blueprint: an object's address, then "/part" unless it is the object's
     * principal resource. An observed one has the key of its mark, or none. */
    char *key;
    char *address; /* the first part of the key */

    bool is_only_checked; /* as its design is, so its secrets need no seal, which is slow */
};

Resource *resource_new(const Kind *kind, const char *region, const char *id);
/* Its fields and tags are new objects, which share their members with the original's. */
Resource *resource_copy(const Resource *resource);
Resource *resource_ref(const Resource *resource);
void resource_unref(Resource *resource);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resource, resource_unref)

/* An array that owns resources. */
GPtrArray *resources_new(void);

/* The address that a key begins with, or NULL for NULL. The caller frees it. */
char *key_address(const char *key);

static inline bool key_is_principal(const char *key)
{
    return !key || !strchr(key, '/');
}

void resource_set_key(Resource *resource, const char *key);

/* For a listed secret: keeps its text for password.h, and its fingerprint as the field "value". */
void resource_hold_secret(Resource *secret, const char *text);

/* What a live resource holds in this secret field if `text` is there, as a new string. That of a
 * recorded field is in a tag, which many may read, so it is a seal. */
json_t *resource_fingerprint(const Resource *wanted, const char *field, const char *text);

/* Adds the tags that keep its recorded fields. */
void resource_record_fields(Resource *resource);

/* Sets the key and the recorded fields from the tags. */
void resource_read_marks(Resource *resource);

/* Makes what a venue listed fit for the planner, which trusts the tables' types: reads its marks,
 * and removes each field of the wrong type. False if it has no id, and so is nothing to act on. */
bool resource_take_in(Resource *resource);

static inline bool resource_is_usable(const Resource *resource)
{
    return resource->state != STATE_FAILED && resource->state != STATE_GOING;
}

/* A guest lives inside a cluster that its blueprint made, and has that one's address as its region.
 */
static inline bool region_is_cluster(const char *region)
{
    return region && g_str_has_prefix(region, "managed.cluster.");
}

/* Its kind, region and id, as one string that the caller frees. */
char *resource_identity(const Resource *resource);

/* These lend, and give NULL where there is none. */
const char *resource_owner(const Resource *resource);
const char *resource_name(const Resource *resource);
const char *resource_text(const Resource *resource, const char *field);

/* A new reference to what value_reference names, or NULL. */
json_t *resource_read(const Resource *resource, const char *field);

/* The key of the MARK_CHILD tag for this child. The caller frees it. */
char *resource_child_mark(const Resource *child);

/* Stands in for a field that only the venue could fill. */
json_t *resource_placeholder(const Resource *resource, const char *field);

/* The ids in a reference field, as a new array. */
json_t *resource_references(const Resource *resource, const Field *field);

/* The address in its key, for a finding. It lasts as long as the resource. */
const char *resource_address(const Resource *resource);

/* For a message: the address if `owner` has it, or else its noun and id. The caller frees it. */
char *resource_describe(const Resource *resource, const char *owner);

/* The value of MARK_OWNER for a Blueprint: readable, unique, and at most 63 letters, digits and
 * hyphens. It rests on no UID, so it survives a restore. The caller frees it. */
char *owner_name(const char *namespace, const char *name);

/* The keys of the tags that we once gave `live` and that `wanted_tags` lacks, as a new array. */
json_t *resource_stale_tags(const Resource *live, const json_t *wanted_tags);

/* The value of MARK_GIVEN for these tags. The caller frees it. */
char *tags_given(const json_t *tags);

/* Of one object's address or, if it is `counted`, of all its copies'. The caller frees it. */
char *address_digest(const char *address, bool counted);
