/* Golden cases: each FOLDER/NAME.yaml must give the text of FOLDER/NAME.txt, which --update
 * rewrites. */
#pragma once

#include "values.h"

#include "common/model/resource.h"

#include <glob.h>

static bool golden_updating;
static void (*golden_summarize)(const json_t *documents, GString *summary);

static const char *const state_names[] = {"ready", "busy", "failed", "going", "ailing"};
static const char *const fault_names[] = {"invalid",   "absent",   "taken",       "stale",
                                          "full",      "not-yet",  "in-use",      "throttled",
                                          "denied",    "refused",  "unreachable", "unknown",
                                          "bad-reply", "sold-out", "unfinished"};

static inline State state_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(state_names); i++)
        if (same(name, state_names[i]))
            return i;
    fail_msg("there is no state %s", name);
    return STATE_READY;
}

static inline void golden_case(void **state)
{
    const char *path = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) documents = yaml_file_to_json(path, &error);
    if (!documents)
        fail_msg("%s", error->message);
    g_autoptr(GString) summary = g_string_new(NULL);
    golden_summarize(documents, summary);

    g_autofree char *golden =
        g_strdup_printf("%.*s.txt", (int)(strlen(path) - strlen(".yaml")), path);
    g_autofree char *expected = NULL;
    if (golden_updating)
        assert_true(g_file_set_contents(golden, summary->str, -1, NULL));
    assert_true(g_file_get_contents(golden, &expected, NULL, NULL));
    assert_gives(path, summary->str, expected);
}

/* Returns how many failed. */
static inline int golden_run(int argc, char **argv, const char *folder,
                             void (*summarize)(const json_t *documents, GString *summary))
{
    golden_updating = argc == 2 && same(argv[1], "--update");
    golden_summarize = summarize;
    g_autofree char *pattern = g_strconcat(folder, "/*.yaml", NULL);
    glob_t found;
    if (argc != 1 + golden_updating || glob(pattern, 0, NULL, &found) != 0) {
        fprintf(stderr, "usage, in tests/unit: %s [--update]\n", argv[0]);
        return 1;
    }

    g_autofree struct CMUnitTest *cases = g_new(struct CMUnitTest, found.gl_pathc);
    for (size_t i = 0; i < found.gl_pathc; i++)
        cases[i] = (struct CMUnitTest){.name = found.gl_pathv[i],
                                       .test_func = golden_case,
                                       .initial_state = found.gl_pathv[i]};
    int failed = _cmocka_run_group_tests("golden cases", cases, found.gl_pathc, NULL, NULL);
    globfree(&found);
    return failed;
}
