/* pg_dump's output, which holds whatever a tenant has named or stored. */
#include "fuzz.h"

#include "adapters/services/postgresql/dump.h"

static bool note_statement(GString *text, const char *entry, void *notes,
                           GError **error G_GNUC_UNUSED)
{
    g_string_append_printf(notes, "<%s: %s>", entry, text->str);
    return true;
}

static bool note_rows(const char *bytes, size_t length, void *notes, GError **error G_GNUC_UNUSED)
{
    g_string_append_len(notes, length ? bytes : "<end>", length ? (gssize)length : -1);
    return true;
}

static GString *cut(const char *text, size_t length, size_t piece)
{
    GString *notes = g_string_new(NULL);
    const DumpSink sink = {note_statement, note_rows, notes};
    g_autoptr(Dump) dump = dump_new(&sink);
    g_autoptr(GError) error = NULL;
    for (size_t at = 0; at < length; at += piece)
        REQUIRE(dump_feed(dump, text + at, MIN(piece, length - at), &error), "%s", error->message);
    return g_string_append(notes, dump_end(dump, NULL) ? "<whole>" : "<cut short>");
}

static void run(const char *text, size_t length)
{
    g_autoptr(GString) at_once = cut(text, length, length);
    g_autoptr(GString) in_pieces = cut(text, length, 1 + length % 7);
    REQUIRE(g_string_equal(at_once, in_pieces), "\n%s\n%s", at_once->str, in_pieces->str);
}

static void sow(void)
{
    seed_text("\\restrict a\nSET x = 'a;\n';\n"
              "-- Name: f(); Type: FUNCTION; Schema: public; Owner: -\n"
              "CREATE FUNCTION \"f$\"() AS $_$ a;\n-- $$ $_$;\n"
              "-- Data for Name: t; Type: TABLE DATA; Schema: public; Owner: -\n"
              "COPY t (a) FROM stdin;\n1\n\\\\.\n\\.\n\nCOPY u FROM stdin;\n\\.\n");
}

FUZZ_TARGET(postgresql_dump, run, sow, .runs = 3000)
