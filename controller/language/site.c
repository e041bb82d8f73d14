/* Reporting faults where they stand. */
#include "controller/language/resolver.h"
#include "controller/language/spelling.h"

/* Each costs a pass over all the names, and nobody reads more advice than this. */
#define SEARCH_LIMIT 20

Site site_of(Resolver *resolver, Node *node, const char *path)
{
    /* Every copy reports under the written address, so findings_add keeps a fault once. */
    return (Site){resolver, node, node->declaration->address, path};
}

Site site_below(const Site *site, const char *key)
{
    g_autofree char *shown =
        strlen(key) > KEY_LIMIT || strpbrk(key, "\n\r\t\033") ? spelling_quote(key) : g_strdup(key);
    g_autofree char *path = site->path ? g_strconcat(site->path, ".", shown, NULL) : NULL;
    char *kept = g_hash_table_lookup(site->resolver->paths, path ? path : shown);
    if (!kept)
        g_hash_table_add(site->resolver->paths, kept = g_strdup(path ? path : shown));

    Site below = *site;
    *(site->address ? &below.path : &below.address) = kept;
    return below;
}

Site site_at(const Site *site, size_t index)
{
    g_autofree char *key = g_strdup_printf("%zu", index);
    return site_below(site, key);
}

void *site_give_up(const Site *site)
{
    if (site->node)
        site->node->object->broken = true;
    return NULL;
}

G_GNUC_PRINTF(2, 0) static void report(const Site *site, const char *format, va_list arguments)
{
    if (site->node && site->node->dormant)
        return;
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    findings_add(site->resolver->findings, site->address, site->path, "%s", message);
}

void *site_report(const Site *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(site, format, arguments);
    va_end(arguments);
    return NULL;
}

void *site_refuse(const Site *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(site, format, arguments);
    va_end(arguments);
    return site_give_up(site);
}

void *site_refuse_value(const Site *site, const char *text, const char *problem)
{
    g_autofree char *shown = site->concealed ? g_strdup("the value") : spelling_quote(text);
    return site_refuse(site, "%s %s", shown, problem);
}

void site_unknown(const Site *site, const char *key, const char *what, const GPtrArray *known)
{
    Site below = site_below(site, key);
    g_autofree char *advice = spelling_advice(key, known);
    findings_add(site->resolver->findings, below.address, below.path, "there is no such %s%s", what,
                 advice);
}

static bool may_hold_secret(const Site *site, const Property *rows)
{
    property_each (row, rows)
        if (row->late >= LATE_SCRIPT)
            return true;
    return site->concealed;
}

void site_check_keys(const Site *site, const json_t *written, const Property *rows)
{
    if (site->node && site->node->object->copy > 1)
        return;

    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)written, key, value) {
        if (property_find(rows, key))
            continue;
        /* YAML makes such a key of `{password:hunter2}`, and of what follows a comma in one. */
        if (json_is_null(value) && may_hold_secret(site, rows)) {
            site_report(site, "it has an unknown key with no value; put a space after each colon, "
                              "and quotes round a value that has a comma");
            continue;
        }
        g_autoptr(GPtrArray) known = g_ptr_array_new();
        property_each (row, rows)
            g_ptr_array_add(known, (char *)row->name);
        site_unknown(site, key, "key", known);
    }
}

bool site_expect_mapping(const Site *site, const json_t *written)
{
    if (!is_given(written) || json_is_object(written))
        return true;
    return site_refuse(site, "it must be a mapping of keys to values, not %s",
                       json_is_array(written) ? "a list" : "a single value");
}

bool site_expect_name(const Site *site, const char *key)
{
    if (!*key || strlen(key) > KEY_LIMIT)
        return site_refuse(site, "a key must have 1 to %d characters", KEY_LIMIT);
    if (strstr(key, "(("))
        return site_refuse(site, "a key cannot hold a variable; put it in `name`");
    for (const char *c = key; *c; c = g_utf8_next_char(c))
        if (*c == '.' || *c == '/' || !g_unichar_isgraph(g_utf8_get_char(c)))
            return site_refuse(site, "a key cannot hold dots, slashes or spaces");
    return true;
}

bool site_afford(const Site *site, size_t bytes)
{
    Resolver *resolver = site->resolver;
    if (resolver->expansion > EXPANSION_LIMIT)
        return site_give_up(site);

    resolver->expansion += bytes;
    if (resolver->expansion <= EXPANSION_LIMIT)
        return true;
    findings_add(resolver->findings, NULL, NULL,
                 "with its counts and variables worked in, the blueprint is larger than %d MiB; "
                 "split it",
                 EXPANSION_LIMIT >> 20);
    return site_give_up(site);
}

bool site_may_search(const Site *site)
{
    if (site->concealed || (site->node && (site->node->dormant || site->node->object->copy > 1)))
        return false;
    return site->resolver->searches++ < SEARCH_LIMIT;
}

GPtrArray *sorted_keys(const json_t *object)
{
    GPtrArray *keys = g_ptr_array_new();
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value)
        g_ptr_array_add(keys, (char *)key);
    g_ptr_array_sort(keys, compare_texts);
    return keys;
}
