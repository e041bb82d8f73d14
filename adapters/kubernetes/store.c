#include "adapters/kubernetes/store.h"

#include "adapters/kubernetes/intake.h"
#include "common/json.h"
#include "common/packed.h"

/* The entries that are indexed under one string. It lasts while it has any. */
typedef struct {
    GQueue entries;
    char text[];
} Term;

/* An entry's place under one term. A list costs less than a table, where most terms have one. */
typedef struct {
    Term *term;
    GList link;
} Posting;

typedef struct {
    Version version;
    Packed *text; /* NULL in a stub */
    Posting *postings;
    unsigned posting_count;
    unsigned list; /* the last list that had it */
    char key[];
} Entry;

struct Store {
    StoreOptions options;
    Packer packer;

    pthread_mutex_t lock;
    GHashTable *entries; /* key -> Entry */
    GHashTable *terms;   /* text -> Term */
    Version version;     /* lists and watches have brought in everything up to here */
    unsigned list;       /* counts the lists that were begun */
};

typedef enum {
    FROM_WRITE,
    FROM_LIST,
    FROM_WATCH
} Source;

/* An object on its way in. Outside the lock it is made ready, and afterwards reported. */
typedef struct {
    Source source;
    char *key;
    Version version;
    json_t *kept; /* with `text` and `packed`, NULL for a stub or a deletion */
    char *text;
    Packed *packed;
    GPtrArray *terms; /* NULL for a deletion */
    char *replaced;
} Change;

static void change_clear(Change *change)
{
    g_free(change->key);
    json_decref(change->kept);
    g_free(change->text);
    packed_free(change->packed);
    g_clear_pointer(&change->terms, g_ptr_array_unref);
    g_free(change->replaced);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Change, change_clear)

static void entry_free(void *data)
{
    Entry *entry = data;
    packed_free(entry->text);
    g_free(entry->postings);
    g_free(entry);
}

Store *store_new(const StoreOptions *options)
{
    Store *store = g_new(Store, 1);
    *store = (Store){
        .options = *options,
        .packer.lock = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free),
        .terms = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
    };
    return store;
}

void store_free(Store *store)
{
    if (!store)
        return;
    g_hash_table_unref(store->entries);
    g_hash_table_unref(store->terms);
    packer_clear(&store->packer);
    g_free(store);
}

const StoreOptions *store_options(const Store *store)
{
    return &store->options;
}

char *store_key(const char *namespace, const char *name)
{
    return is_blank(namespace) ? g_strdup(name) : g_strconcat(namespace, "/", name, NULL);
}

Version version_of(const json_t *object)
{
    const char *text = json_text_or(object, "metadata.resourceVersion", "");
    guint64 version;
    return g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &version, NULL) ? version : 0;
}

Version store_version(Store *store)
{
    LOCKED(&store->lock);
    return store->version;
}

/* Reading */

/* A copy, so that it is unpacked and parsed outside the lock. */
static Packed *text_of(Store *store, const char *key)
{
    LOCKED(&store->lock);
    const Entry *entry = g_hash_table_lookup(store->entries, key);
    return entry ? packed_copy(entry->text) : NULL;
}

json_t *store_get(Store *store, const char *key)
{
    g_autoptr(Packed) packed = text_of(store, key);
    g_autofree char *text = packed_text(packed);
    return json_from_text(text);
}

Version store_version_at(Store *store, const char *key)
{
    LOCKED(&store->lock);
    const Entry *entry = g_hash_table_lookup(store->entries, key);
    return entry ? entry->version : 0;
}

static GQueue entries_under(const Store *store, const char *text)
{
    const Term *term = g_hash_table_lookup(store->terms, text);
    return term ? term->entries : (GQueue){0};
}

GPtrArray *store_keys(Store *store, const char *term)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);

    LOCKED(&store->lock);
    if (!term)
        table_each (Entry, entry, store->entries)
            g_ptr_array_add(keys, g_strdup(entry->key));
    else
        for (const GList *link = entries_under(store, term).head; link; link = link->next)
            g_ptr_array_add(keys, g_strdup(((const Entry *)link->data)->key));
    return keys;
}

size_t store_count(Store *store, const char *term)
{
    LOCKED(&store->lock);
    return term ? entries_under(store, term).length : g_hash_table_size(store->entries);
}

bool store_is_indexed(Store *store, const char *key, const char *term)
{
    LOCKED(&store->lock);
    const Entry *entry = g_hash_table_lookup(store->entries, key);
    for (unsigned i = 0; entry && i < entry->posting_count; i++)
        if (same(entry->postings[i].term->text, term))
            return true;
    return false;
}

GPtrArray *store_terms(Store *store, const char *key)
{
    LOCKED(&store->lock);
    const Entry *entry = g_hash_table_lookup(store->entries, key);
    if (!entry)
        return NULL;
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < entry->posting_count; i++)
        g_ptr_array_add(texts, g_strdup(entry->postings[i].term->text));
    return texts;
}

/* Changing entries, under the lock */

static void index_entry(Store *store, Entry *entry, const GPtrArray *texts)
{
    entry->postings = g_new(Posting, texts->len);

    for (unsigned i = 0; i < texts->len; i++) {
        const char *text = texts->pdata[i];
        Term *term = g_hash_table_lookup(store->terms, text);
        if (!term) {
            size_t size = strlen(text) + 1;
            term = g_malloc0(sizeof *term + size);
            g_hash_table_insert(store->terms, memcpy(term->text, text, size), term);
        }
        if (g_queue_peek_tail(&term->entries) == entry)
            continue; /* it was given twice */
        Posting *posting = &entry->postings[entry->posting_count++];
        *posting = (Posting){term, {.data = entry}};
        g_queue_push_tail_link(&term->entries, &posting->link);
    }
}

static void unindex_entry(Store *store, Entry *entry)
{
    while (entry->posting_count) {
        Posting *posting = &entry->postings[--entry->posting_count];
        g_queue_unlink(&posting->term->entries, &posting->link);
        if (!posting->term->entries.length)
            g_hash_table_remove(store->terms, posting->term->text);
    }
    g_clear_pointer(&entry->postings, g_free);
}

static Entry *add_entry(Store *store, const char *key)
{
    size_t size = strlen(key) + 1;
    Entry *entry = g_malloc0(sizeof *entry + size);
    g_hash_table_insert(store->entries, memcpy(entry->key, key, size), entry);
    return entry;
}

/* Takes note that the change was seen, and says whether it is newer than what is held. */
static bool admit(Store *store, const Change *change)
{
    Entry *entry = g_hash_table_lookup(store->entries, change->key);

    if (change->source == FROM_LIST && entry)
        entry->list = store->list;
    /* The write that removes the last finalizer deletes the object, and gets no new version. */
    if (change->source == FROM_WRITE && entry && change->version == entry->version)
        return true;
    if (change->source == FROM_LIST && entry && !entry->text)
        return change->version >= entry->version;
    /* With no entry to compare, this keeps a late reply from raising a deleted object. */
    if (change->source == FROM_WRITE && change->version <= store->version)
        return false;
    return !entry || change->version > entry->version;
}

/* Returns whether a reader could tell the difference. */
static bool apply(Store *store, Change *change)
{
    LOCKED(&store->lock);

    if (change->source == FROM_WATCH)
        store->version = MAX(store->version, change->version);
    if (!admit(store, change))
        return false;

    Entry *entry = g_hash_table_lookup(store->entries, change->key);
    if (entry) {
        entry->version = change->version;
        change->replaced = packed_text(entry->text);
        if (entry->text && same(change->replaced, change->text))
            return false;
        g_clear_pointer(&entry->text, packed_free);
        unindex_entry(store, entry);
    }
    if (!change->terms)
        return g_hash_table_remove(store->entries, change->key);

    if (!entry)
        entry = add_entry(store, change->key);
    if (change->source == FROM_LIST)
        entry->list = store->list;
    entry->version = change->version;
    entry->text = g_steal_pointer(&change->packed);
    index_entry(store, entry, change->terms);
    return true;
}

/* Taking objects in */

static Change change_of(const json_t *object, Source source)
{
    return (Change){
        .source = source,
        .key = store_key(json_text(object, "metadata.namespace"),
                         json_text_or(object, "metadata.name", "")),
        .version = version_of(object),
    };
}

static void change_fill(Change *change, Store *store, const json_t *object)
{
    const StoreOptions *options = &store->options;
    g_autoptr(json_t) lean = json_copy((json_t *)object);
    json_t *metadata = json_copy(json_object_get(object, "metadata"));
    json_object_del(metadata, "managedFields");
    json_object_set_new(lean, "metadata", metadata);

    /* The items of a list come without these. */
    json_put_text(lean, "apiVersion", options->kind->api_version);
    json_put_text(lean, "kind", options->kind->kind);

    change->kept = options->reduce ? options->reduce(lean) : json_incref(lean);
    change->terms = g_ptr_array_new_with_free_func(g_free);
    if (options->index)
        options->index(change->kept, change->terms);

    if (change->source != FROM_WRITE && options->is_wanted &&
        !options->is_wanted(change->terms, options->context)) {
        g_clear_pointer(&change->kept, json_decref);
        return;
    }
    change->text = json_to_text(change->kept);
    change->packed = packed_new(&store->packer, change->text);
}

static void report(const StoreOptions *options, const Change *change)
{
    g_autoptr(json_t) before = options->changed ? json_from_text(change->replaced) : NULL;
    if (options->changed && (before || change->kept))
        options->changed(change->key, before, change->kept, options->context);
    else if (options->vanished && !change->terms)
        options->vanished(change->key, options->context);
}

static void commit(Store *store, Change *change)
{
    if (apply(store, change) && change->source != FROM_WRITE)
        report(&store->options, change);
}

static char *take_text(Store *store, const char *key)
{
    LOCKED(&store->lock);
    Entry *entry = g_hash_table_lookup(store->entries, key);
    g_autoptr(Packed) packed = g_steal_pointer(&entry->text);
    return packed_text(packed);
}

void store_shed(Store *store, const char *term)
{
    const StoreOptions *options = &store->options;
    g_autoptr(GPtrArray) keys = options->is_wanted ? store_keys(store, term) : NULL;
    array_each (char, key, keys) {
        g_auto(Change) change = {.key = g_strdup(key), .terms = store_terms(store, key)};
        if (options->is_wanted(change.terms, options->context))
            continue;
        change.replaced = take_text(store, key);
        report(options, &change);
    }
}

/* Most of a relist, and the echo of each of our own writes, is old news and needs no text made. */
static bool is_news(Store *store, const Change *change)
{
    LOCKED(&store->lock);
    return admit(store, change);
}

static void take_in(Store *store, const json_t *object, Source source)
{
    g_auto(Change) change = change_of(object, source);

    if (is_news(store, &change)) {
        change_fill(&change, store, object);
        commit(store, &change);
    } else if (source == FROM_WATCH) {
        store_watched_bookmark(store, object);
    }
}

void store_wrote(Store *store, const json_t *object)
{
    /* No watch would ever remove an object of another namespace. */
    const char *namespace = store->options.namespace;
    if (!namespace || same(namespace, json_text(object, "metadata.namespace")))
        take_in(store, object, FROM_WRITE);
}

void store_watched_change(Store *store, const json_t *object)
{
    take_in(store, object, FROM_WATCH);
}

void store_watched_deletion(Store *store, const json_t *object)
{
    g_auto(Change) change = change_of(object, FROM_WATCH);
    commit(store, &change);
}

void store_watched_bookmark(Store *store, const json_t *object)
{
    Version version = version_of(object);

    LOCKED(&store->lock);
    store->version = MAX(store->version, version);
}

void store_list_begin(Store *store, Version version)
{
    LOCKED(&store->lock);

    store->list++;
    if (version >= store->version)
        return;

    /* etcd was restored from a backup. What is held is of a history that is no more. */
    store->version = 0;
    table_each (Entry, entry, store->entries)
        entry->version = 0;
}

void store_list_item(Store *store, const json_t *object)
{
    take_in(store, object, FROM_LIST);
}

/* Closes the list to late writes, and gives the keys that it lacked. */
static GPtrArray *close_list(Store *store, Version version)
{
    GPtrArray *missing = g_ptr_array_new_with_free_func(g_free);

    LOCKED(&store->lock);
    store->version = version;
    table_each (Entry, entry, store->entries)
        if (entry->list != store->list)
            g_ptr_array_add(missing, g_strdup(entry->key));
    return missing;
}

void store_list_end(Store *store, Version version)
{
    g_autoptr(GPtrArray) missing = close_list(store, version);

    /* They were deleted by the time of the list, so this spares an entry that is newer. */
    array_each (char, key, missing) {
        g_auto(Change) change = {.source = FROM_LIST, .key = g_strdup(key), .version = version};
        commit(store, &change);
    }
}
