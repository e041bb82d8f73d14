#include "common/file.h"

#include "common/fault.h"

#include <errno.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static void wipe_and_free(void *data)
{
    GString *text = data;
    explicit_bzero(text->str, text->len);
    g_string_free(text, TRUE);
}

GBytes *file_read_start(const char *path, size_t most, GError **error)
{
    GString *text = g_string_sized_new(most);
    g_autoptr(FILE) opened = path ? fopen(path, "re") : NULL;
    FILE *file = path ? opened : stdin;
    size_t length = file ? fread(text->str, 1, most, file) : 0;
    int cause = errno;

    g_string_set_size(text, length);
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(text->str, length, wipe_and_free, text);
    if (file && !ferror(file))
        return g_steal_pointer(&bytes);
    fault_set(error, cause == ENOENT ? FAULT_ABSENT : FAULT_INVALID, "%s: %s",
              path ? path : "standard input", g_strerror(cause));
    return NULL;
}
