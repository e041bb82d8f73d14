#include "common/printable.h"

#include <glib.h>

char *printable_line(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *line = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isprint(character))
            g_string_append_unichar(line, character);
        else
            g_string_append_printf(line, "\\u%04x", character);
    }
    return g_string_free(line, FALSE);
}
