#include "controller/cli/snapshot_file.h"

#include "common/bulk.h"
#include "common/fault.h"
#include "controller/planner/saved.h"

#include <glib/gstdio.h>

/* Some 300,000 resources. */
#define SIZE_LIMIT (256 << 20)
#define VALUE_LIMIT 8000000
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Leaves `*saved` NULL where there is nothing yet. */
static bool load(const char *path, json_t **saved, GError **error)
{
    GStatBuf about;
    if (g_stat(path, &about) != 0)
        return true;
    if (!S_ISREG(about.st_mode) || about.st_size > SIZE_LIMIT)
        return fault_set(error, FAULT_INVALID, "it is not a plain file of at most %d MiB",
                         SIZE_LIMIT >> 20);

    g_autofree char *text = NULL;
    gsize length;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    /* As mktemp leaves it. */
    if (!length)
        return true;
    if (bulk_exceeds(text, length, VALUE_LIMIT))
        return fault_set(error, FAULT_INVALID, "it has more than %d values", VALUE_LIMIT);

    size_t start = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t problem;
    *saved = json_loadb(text + start, length - start, JSON_REJECT_DUPLICATES, &problem);
    return *saved || fault_set(error, FAULT_INVALID, "line %d: it is not JSON in UTF-8: %s",
                               problem.line, problem.text);
}

Snapshot *snapshot_file_read(const char *path, const Dialect *dialect, GError **error)
{
    g_autoptr(json_t) saved = NULL;
    Snapshot *snapshot = NULL;
    if (!path || load(path, &saved, error))
        snapshot = saved ? saved_to_snapshot(dialect, saved, error) : snapshot_new(NULL, NULL);
    if (!snapshot)
        g_prefix_error(error, "%s: ", path);
    return snapshot;
}

bool snapshot_file_write(const char *path, const Dialect *dialect, const Snapshot *snapshot,
                         GError **error)
{
    g_autoptr(json_t) saved = saved_from_snapshot(dialect, snapshot);
    g_autofree char *text = json_dumps(saved, JSON_INDENT(1) | JSON_SORT_KEYS);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}
