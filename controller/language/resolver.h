/* What the passes of language_resolve share. Private to the language. */
#pragma once

#include "common/json.h"
#include "common/model/classes.h"
#include "controller/language/language.h"

enum {
    OBJECT_LIMIT = 10000,
    KEY_LIMIT = 100,            /* bytes */
    TEXT_LIMIT = 1 << 20,       /* of one value, with its variables worked in */
    EXPANSION_LIMIT = 64 << 20, /* of all of them, in every copy */
    REFERENCE_LIMIT = 300000,   /* copies that each name all the copies of another multiply */
    VALUE_COST = 32,            /* what each value and each reference counts towards that */
};

typedef struct {
    char *text;  /* NULL if it has no value, and what rests on it is broken with no more said */
    bool secret; /* by its type */
    bool hidden; /* it came from a Secret */
} Variable;

/* An object as it is written, which may stand for many. */
typedef struct {
    const Class *class;
    char *address;
    const json_t *body;
    bool counted;
    int count;        /* COUNT_UNKNOWN if it could not be read */
    GPtrArray *nodes; /* its copies. With a count of 0, or none that is known, one dormant node */
    bool in_cycle;    /* that was reported */
} Declaration;

#define COUNT_UNKNOWN (-1)

typedef struct Node Node;

typedef struct {
    Node *target;
    const Property *property; /* NULL for an attribute, or for what was not written */
    const char *path;         /* of the property */
    bool weak;                /* it counts for neither order nor cycles */
} Link;

/* An object while it is resolved. */
struct Node {
    Object *object;
    Declaration *declaration;
    json_t *address; /* shared by the references to it */
    GArray *links;   /* of Link */
    GPtrArray *dependents;
    Node *anchor; /* what it takes its folder and region from */
    guint index;
    bool dormant; /* it is read only for its unknown keys */
    bool read;
    bool hushed; /* a value from a Secret went into it, so no message quotes its properties */
};

typedef struct {
    const json_t *blueprint;
    const Inputs *inputs;
    Findings *findings;

    GHashTable *variables;    /* name to Variable */
    GHashTable *declarations; /* address to Declaration */
    GPtrArray *nodes;         /* by address, and copies by number. Not those with a count of 0 */
    GHashTable *by_address;   /* to Node */
    GHashTable *by_class;     /* a multimap of Node */
    GHashTable *paths;        /* a set, which owns what the sites point at */

    bool declared; /* the nodes are there: until then, only counts are read */
    size_t expansion, references;
    int searches; /* for a name that is near an unknown one */
} Resolver;

/* Where a value stands. */
typedef struct {
    Resolver *resolver;
    Node *node;          /* NULL outside an object */
    const char *address; /* for findings */
    const char *path;    /* below the address, or NULL */
    bool weak;           /* in a firewall's end */
    bool concealed;      /* no message may quote the value */
} Site;

/* site.c */

Site site_of(Resolver *resolver, Node *node, const char *path);
Site site_below(const Site *site, const char *key);
Site site_at(const Site *site, size_t index);

/* Each returns NULL. The first breaks the object without a word, because the cause was reported or
 * is no fault. The second reports and breaks. The third only reports. */
void *site_give_up(const Site *site);
void *site_refuse(const Site *site, const char *format, ...) G_GNUC_PRINTF(2, 3);
void *site_report(const Site *site, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Refuses with `text` in quotes, if it may be shown, and then `problem`. */
void *site_refuse_value(const Site *site, const char *text, const char *problem);

/* Reports `key` as no `what`, with the nearest of `known`. The object stays whole. */
void site_unknown(const Site *site, const char *key, const char *what, const GPtrArray *known);
void site_check_keys(const Site *site, const json_t *written, const Property *rows);

/* Whether `written` is a mapping, or is empty. Otherwise it is refused. */
bool site_expect_mapping(const Site *site, const json_t *written);

/* Whether `key` can stand in an address. Otherwise it is refused. */
bool site_expect_name(const Site *site, const char *key);

/* Counts bytes against EXPANSION_LIMIT. Past it, gives up. */
bool site_afford(const Site *site, size_t bytes);

/* Whether to look for a near name among the author's own, which may be thousands. */
bool site_may_search(const Site *site);

/* The keys of an object, in order. They are borrowed. */
GPtrArray *sorted_keys(const json_t *object);

/* variables.c */

void variables_read(Resolver *resolver);

/* declarations.c. False if there are too many objects to go on. */

bool declarations_read(Resolver *resolver);
void declaration_free(Declaration *declaration);

/* substitution.c */

/* `written` with its references worked in: a string or, as far as `late` allows, late text. NULL if
 * the site was refused. It conceals the site if a hidden value went in. */
json_t *substitute(Site *site, const char *written, Lateness late);

bool substitution_uses_count(const json_t *written);

/* Links the node to the objects whose properties its text reads. */
void substitution_foresee(Resolver *resolver, Node *node);

/* references.c */

void node_link(Node *node, Link link);

/* The node at `address`, as seen from `site`: for a counted object, the copy of the same number.
 * NULL if there is no such one. It reports nothing. */
Node *reference_peek(const Site *site, const char *address);

/* The same, but the site is refused if there is none. */
Node *reference_find(const Site *site, const char *address);

/* What `text` means to a reference, an end or a gateway. In a list, an array of addresses. */
json_t *reference_read(const Site *site, const Property *property, const char *text);

/* The only object of a class. If there is not just one, the site is refused. */
Node *reference_sole(const Site *site, const char *class);

/* The node that a reference names, which is at `path` in `properties`. It may be NULL. */
Node *reference_follow(const Resolver *resolver, const json_t *properties, const char *path);

/* properties.c */

/* A new reference to what `written` means, or NULL if it is refused or is as good as left out. */
json_t *property_read(const Site *site, const Property *property, const json_t *written);

void properties_read(Resolver *resolver, Node *node);

/* documents.c */

json_t *document_read(const Site *site, const Property *property, const json_t *written);

/* completion.c: what the table cannot say of one object. */

void complete(Resolver *resolver, Node *node);
void complete_vm(const Site *site, json_t *properties);

/* completion_compute.c */

/* Of `min` and `max`. */
void complete_bounds(const Site *site, json_t *properties);
void complete_group(const Site *site, json_t *properties);
void complete_function(const Site *site, json_t *properties);

/* order.c */

/* The nodes, each after those that it links to. A cycle is reported, and broken. */
GPtrArray *order_nodes(Resolver *resolver);

/* Breaks what links to a broken node, however far. */
void order_spread_breakage(Resolver *resolver);

/* placement.c */

/* Links an object to the folder or region that it has without saying so. */
void placement_link(Resolver *resolver, Node *node);

/* Sets its folder and region, once those that it links to have theirs. */
void placement_settle(Resolver *resolver, Node *node);

/* checks.c: what no venue could accept. It breaks no object. */

void checks_run(Resolver *resolver);

static inline bool is_given(const json_t *written)
{
    return written && !json_is_null(written);
}

static inline bool node_is(const Node *node, const char *class)
{
    return same(node->object->class, class);
}

static inline const GPtrArray *nodes_of(const Resolver *resolver, const char *class)
{
    return g_hash_table_lookup(resolver->by_class, class);
}

static inline const Link *node_link_at(const Node *node, guint index)
{
    return index < node->links->len ? &g_array_index(node->links, Link, index) : NULL;
}

#define link_each(link, node)                                                                      \
    for (const Link *link = node_link_at(node, 0); link;                                           \
         link = node_link_at(node, link - node_link_at(node, 0) + 1))
