/* tranche-fuzz TARGET [libFuzzer's options and folders, or inputs to replay]
 *
 * With no options it makes the target's short run, which is the same every time. */
#include "fuzz.h"

#include "adapters/http/http.h"
#include "common/yaml.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static GPtrArray *targets;
static const Target *chosen;
static GPtrArray *seeds; /* their paths */
static size_t longest_seed;
static GPtrArray *options;

void target_register(const Target *target)
{
    targets = targets ? targets : g_ptr_array_new();
    g_ptr_array_add(targets, (void *)target);
}

void require_equal(const json_t *found, const json_t *expected)
{
    REQUIRE(found == expected || json_equal(found, expected), "\n%s\n%s", json_to_text(found),
            json_to_text(expected));
}

void require_verdict(bool succeeded, const GError *error)
{
    REQUIRE(succeeded ? !error : error && *error->message, "%s", error ? error->message : "");
}

void seed_bytes(const char *bytes, size_t length)
{
    char *path = g_strdup_printf("fuzz/%s/seeds/%u", chosen->name, seeds->len);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    if (!g_file_set_contents_full(path, bytes, (gssize)length, 0, 0666, NULL))
        g_error("cannot write %s", path);
    g_ptr_array_add(seeds, path);
    longest_seed = MAX(longest_seed, length);
}

void seed_text(const char *text)
{
    seed_bytes(text, strlen(text));
}

void seed_value(json_t *value)
{
    g_autoptr(json_t) taken = value;
    g_autofree char *text = json_to_text(taken);
    seed_text(text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glob_t, globfree)

static void find_files(const char *pattern, glob_t *found)
{
    g_autofree char *whole = g_build_filename(SOURCE_ROOT, pattern, NULL);
    if (glob(whole, GLOB_BRACE, NULL, found) != 0)
        g_error("%s matches no file", whole);
}

void seed_files(const char *pattern)
{
    g_auto(glob_t) found = {0};
    find_files(pattern, &found);
    for (char **path = found.gl_pathv; *path; path++) {
        g_autoptr(GBytes) bytes = yaml_load(*path, NULL);
        seed_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    }
}

json_t *documents_in(const char *pattern)
{
    g_auto(glob_t) found = {0};
    find_files(pattern, &found);
    json_t *all = json_array();
    for (char **path = found.gl_pathv; *path; path++) {
        g_autoptr(json_t) documents = yaml_file_to_json(*path, NULL);
        REQUIRE(documents, "%s", *path);
        json_array_extend(all, documents);
    }
    return all;
}

json_t *first_document(const char *text, size_t length)
{
    g_autoptr(json_t) documents = yaml_to_json(text, length, NULL);
    return json_incref(json_array_get(documents, 0));
}

static void choose(const char *name)
{
    array_each (const Target, target, targets)
        if (same(target->name, name))
            chosen = target;
    if (chosen)
        return;
    if (name)
        (void)fprintf(stderr, "there is no target %s; there is:\n", name);
    array_each (const Target, target, targets)
        (void)fprintf(name ? stderr : stdout, "%s\n", target->name);
    exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* GLib would go on after a failed precondition, and libFuzzer does not catch its way to stop. */
static void complain(const char *domain G_GNUC_UNUSED, GLogLevelFlags level, const char *message,
                     void *context G_GNUC_UNUSED)
{
    if (!(level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING)))
        return;
    (void)fprintf(stderr, "%s\n", message);
    abort();
}

#define ADD_OPTION(...) g_ptr_array_add(options, g_strdup_printf(__VA_ARGS__))

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    g_log_set_default_handler(complain, NULL);
    json_setup();
    http_setup();
    choose((*arguments)[1]);
    seeds = g_ptr_array_new();
    chosen->sow();
    g_ptr_array_add(seeds, NULL);
    g_autofree char *paths = g_strjoinv(",", (char **)seeds->pdata);

    options = g_ptr_array_new();
    g_ptr_array_add(options, **arguments);
    ADD_OPTION("-seed_inputs=%s", paths);
    ADD_OPTION("-artifact_prefix=fuzz/%s/", chosen->name);
    ADD_OPTION("-max_len=%zu", 2 * longest_seed + 512);
    ADD_OPTION("-timeout=25");
    ADD_OPTION("-print_final_stats=1");
    ADD_OPTION("-print_funcs=0");
    /* Leaks are still reported at the exit. Looking after each input takes most of the time. */
    ADD_OPTION("-detect_leaks=0");
    if (*count == 2) {
        ADD_OPTION("-runs=%d", chosen->runs);
        ADD_OPTION("-seed=1");
        ADD_OPTION("-use_cmp=0"); /* it would copy addresses into inputs, and those vary */
    }
    for (int i = 2; i < *count; i++)
        g_ptr_array_add(options, (*arguments)[i]);

    *count = (int)options->len;
    g_ptr_array_add(options, NULL);
    *arguments = (char **)options->pdata;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = memcpy(g_malloc0(size + 1), data, size);
    chosen->run(text, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    /* Most changes of bytes end at the syntax, and libFuzzer heaps several changes on an input. */
    g_autofree char *text =
        chosen->is_data && seed % 8 ? mutate_value((const char *)data, size, seed) : NULL;
    size_t length = text ? strlen(text) : 0;
    if (!length || length > room)
        return LLVMFuzzerMutate(data, size, room);
    memcpy(data, text, length); // NOLINT(bugprone-not-null-terminated-result)
    return length;
}
