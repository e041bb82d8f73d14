/* The golden cases of venues/, whose README has their form: what each adapter sends for one
 * operation, what it makes of the replies, and how it ends when each call in turn fails. */
#include "golden.h"
#include "scripted_venue.h"

#include "adapters/venue.h"

#include <glib/gstdio.h>

#define OWNER "shop"
#define SERVER "https://127.0.0.1"

/* Longest first. */
static const char *const abbreviations[][2] = {
    {"$N", "/subscriptions/" NIL "/resourcegroups/g/providers/microsoft.network"},
    {"$C", "/subscriptions/" NIL "/resourcegroups/g/providers/microsoft.compute"},
    {"$G", "/subscriptions/" NIL "/resourcegroups/g"},
    {"$S", "/subscriptions/" NIL},
    {"$P", "projects/shop"},
    {"$0", NIL},
};

static const char accesses[] =
    "aws: {secret: {AWS_ACCESS_KEY_ID: key, AWS_SECRET_ACCESS_KEY: secret}}\n"
    "azure:\n"
    "  secret: {AZURE_TENANT_ID: " NIL ", AZURE_CLIENT_ID: " NIL ", AZURE_SUBSCRIPTION_ID: " NIL
    ", AZURE_CLIENT_SECRET: secret}\n"
    "gcp: {spec: {project: shop, credentials: {workloadIdentity: {audience: pool}}}}\n"
    "kubernetes:\n"
    "  spec: {chartSources: ['" SERVER "', 'oci://127.0.0.1']}\n"
    "  secret:\n"
    "    kubeconfig: \"{current-context: a, users: [{name: a, user: {token: t}}],\n"
    "      contexts: [{name: a, context: {cluster: a, user: a, namespace: home}}],\n"
    "      clusters: [{name: a, cluster: {server: '" SERVER "'}}]}\"\n";

char *no_chance(size_t length) __asm__("__wrap_secret_random_hex");

char *no_chance(size_t length)
{
    return g_strnfill(length, '7');
}

typedef struct {
    const json_t *text;
    const Provider *provider;
    VenueSession *session;
    Operation operation;
    GString *outcome;
    GError *failure;
} Trial;

static const Kind *kind_of(const Trial *trial, const char *verb)
{
    g_autofree char *name = g_strjoin(".", script.provider, json_text(trial->text, verb), NULL);
    const Kind *kind = kind_find(trial->provider->dialect->kinds, name);
    if (!kind)
        fail_msg("there is no kind %s", name);
    return kind;
}

static const char *region_of(const Kind *kind)
{
    return kind->global         ? ""
           : script_is("aws")   ? "us-west-2"
           : script_is("azure") ? "eastus"
           : script_is("gcp")   ? "us-west1"
                                : "";
}

static Resource *live_of(const Trial *trial, const char *verb)
{
    const Kind *kind = kind_of(trial, verb);
    Resource *live = resource_new(kind, region_of(kind), json_text_or(trial->text, "id", "x"));
    json_object_update(live->fields, json_at(trial->text, "live"));
    json_put_text(live->tags, MARK_OWNER, kind->child ? NULL : OWNER);
    json_object_update(live->tags, json_at(trial->text, "marks"));
    live->state = state_named(json_text_or(trial->text, "state", "ready"));
    resource_set_key(live, "a");
    return live;
}

static Resource *wanted_of(const Trial *trial, const char *verb)
{
    Resource *wanted = live_of(trial, verb);
    g_clear_pointer(&wanted->id, g_free);
    json_object_update(wanted->fields, json_at(trial->text, "wanted"));
    json_object_update(wanted->tags, json_at(trial->text, "set"));
    json_each (key, json_at(trial->text, "unset"))
        json_object_del(wanted->tags, json_string_value(key));
    return wanted;
}

static void say_value(const Trial *trial, const json_t *value)
{
    g_autofree char *text = json_to_text(value);
    if (json_object_size(value))
        g_string_append_printf(trial->outcome, " %s", text);
}

/* Without what is empty, and what it has in common with `wanted`, which may be NULL. */
static void say_resource(const Trial *trial, const Resource *resource, const Resource *wanted)
{
    g_string_append_printf(trial->outcome, "= %s %s", strchr(resource->kind->name, '.') + 1,
                           resource->id);
    if (resource->state != STATE_READY)
        g_string_append_printf(trial->outcome, " is %s", state_names[resource->state]);
    if (resource->trouble)
        g_string_append_printf(trial->outcome, " (%s)", resource->trouble);

    g_autoptr(json_t) news = json_object();
    const char *name;
    json_t *value;
    json_object_foreach (resource->fields, name, value)
        if (!(json_is_array(value) && !json_array_size(value)) &&
            !(wanted && json_equal(value, json_object_get(wanted->fields, name))))
            json_object_set(news, name, value);
    say_value(trial, news);
    if (!wanted || !json_equal(resource->tags, wanted->tags))
        say_value(trial, resource->tags);
    g_string_append_c(trial->outcome, '\n');
}

static bool list(Trial *trial)
{
    const Kind *kind = kind_of(trial, "list");
    const Scope scope = {kind, region_of(kind), json_text(trial->text, "filter")};
    g_autoptr(GPtrArray) resources = resources_new();
    if (!trial->provider->list(trial->session, &scope, resources, &trial->failure))
        return false;
    array_each (Resource, resource, resources)
        say_resource(trial, resource, NULL);
    return true;
}

static bool create(Trial *trial)
{
    g_autoptr(Resource) wanted = wanted_of(trial, "create");
    g_autofree char *token = g_strnfill(32, '1');
    g_autoptr(Resource) made =
        trial->provider->create(trial->session, wanted, token, &trial->operation, &trial->failure);
    if (made)
        say_resource(trial, made, wanted);
    return made;
}

static bool update(Trial *trial)
{
    g_autoptr(Resource) live = live_of(trial, "update"), wanted = wanted_of(trial, "update");
    g_autoptr(json_t) parts = value_of("{wanted: {}, set: {}, unset: []}");
    json_object_update_existing(parts, (json_t *)trial->text);
    const Update change = {live, wanted, json_at(parts, "wanted"), json_at(parts, "set"),
                           json_at(parts, "unset")};
    return trial->provider->update(trial->session, &change, &trial->operation, &trial->failure);
}

static bool delete_live(Trial *trial)
{
    g_autoptr(Resource) live = live_of(trial, "delete");
    return trial->provider->delete (trial->session, live, &trial->operation, &trial->failure);
}

static bool enter(Trial *trial)
{
    g_autoptr(Resource) cluster = live_of(trial, "enter");
    g_autoptr(json_t) entry =
        trial->provider->enter_cluster(trial->session, cluster, &trial->failure);
    if (entry)
        g_string_append_printf(trial->outcome, "= %s, trusting %s\n", json_text(entry, "server"),
                               json_text(entry, "ca"));
    return entry;
}

static bool raise_quota(Trial *trial)
{
    g_autoptr(Resource) quota = live_of(trial, "raise");
    return trial->provider->request_quota(trial->session, quota, 16, &trial->failure);
}

static bool identify(Trial *trial)
{
    g_autofree char *account = trial->provider->identify(trial->session, &trial->failure);
    if (account)
        g_string_append_printf(trial->outcome, "= %s\n", account);
    return account;
}

static bool read_claim(Trial *trial)
{
    g_autofree char *text = NULL;
    bool known = trial->provider->read_claim(trial->session, OWNER, &text, &trial->failure);
    if (text)
        g_string_append_printf(trial->outcome, "= claim '%s'\n", text);
    return known;
}

static bool write_claim(Trial *trial)
{
    return trial->provider->write_claim(trial->session, OWNER, json_text(trial->text, "writeClaim"),
                                        json_flag(trial->text, "first"), &trial->failure);
}

static bool perform(Trial *trial)
{
    static const struct {
        const char *key;
        bool (*perform)(Trial *trial);
    } verbs[] = {{"list", list},          {"create", create},        {"update", update},
                 {"delete", delete_live}, {"enter", enter},          {"raise", raise_quota},
                 {"identify", identify},  {"readClaim", read_claim}, {"writeClaim", write_claim}};
    bool done = true;
    for (EACH_ROW(verb, verbs))
        if (json_object_get(trial->text, verb->key))
            done = verb->perform(trial);
    for (int64_t polls = json_int_or(trial->text, "polls", 0);
         done && polls && trial->operation.handle; polls--)
        done = trial->provider->poll(trial->session, &trial->operation, &trial->failure);
    return done;
}

static VenueSession *open_session(const Trial *trial, GError **error)
{
    static json_t *usual;
    usual = usual ? usual : value_of(accesses);
    g_autoptr(json_t) access = json_deep_copy(json_at(usual, script.provider));
    json_put_text(json_child(access, "spec"), "endpoint", SERVER);
    json_object_update_recursive(access, json_at(trial->text, "access"));
    return trial->provider->open(&(VenueAccess){json_at(access, "spec"), json_at(access, "secret")},
                                 error);
}

static void trial_clear(Trial *trial)
{
    g_free(trial->operation.handle);
    g_string_free(trial->outcome, TRUE);
    g_clear_error(&trial->failure);
    g_clear_pointer(&script.calls, g_ptr_array_unref);
    json_decref(script.asked);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static Trial run(const json_t *text, guint cut_off)
{
    script.replies = json_at(text, "replies");
    script.asked = json_object();
    script.calls = g_ptr_array_new_with_free_func(g_free);
    script.cut_off = cut_off;

    Trial trial = {text, provider_find(script.provider), .outcome = g_string_new(NULL)};
    trial.session = open_session(&trial, &trial.failure);
    bool done = trial.session && perform(&trial);
    if (trial.session)
        trial.provider->close(trial.session);
    if (done == (trial.failure != NULL))
        fail_msg("%s: its result and its error disagree", json_text(text, "title"));
    return trial;
}

/* A call that gets no connection should end the operation, with that fault. Any other end is told.
 */
static void say_if_cut_off(GString *summary, const json_t *text, guint call)
{
    g_auto(Trial) trial = run(text, call);
    if (fault_is(trial.failure, FAULT_UNREACHABLE) && script.calls->len == call)
        return;
    g_string_append_printf(summary, "    if cut off: %s%s\n",
                           script.calls->len > call ? "goes on, " : "",
                           trial.failure ? fault_names[trial.failure->code] : "succeeds");
}

static char *say_outcome(const json_t *text, GPtrArray **calls)
{
    g_auto(Trial) trial = run(text, 0);
    *calls = g_ptr_array_ref(script.calls);
    if (trial.failure)
        g_string_append_printf(trial.outcome, "! %s: %s\n", fault_names[trial.failure->code],
                               trial.failure->message);
    if (trial.operation.handle || trial.operation.lingers)
        g_string_append(trial.outcome, trial.operation.handle ? "= under way\n" : "= lingers\n");
    g_string_replace(trial.outcome, "\"", "", 0);
    return g_strdup(trial.outcome->len ? trial.outcome->str : "= done\n");
}

static void tell_case(const json_t *brief, GString *summary)
{
    g_autofree char *written = json_to_text(brief);
    g_autoptr(GString) whole = g_string_new(written);
    for (EACH_ROW(pair, abbreviations))
        g_string_replace(whole, (*pair)[0], (*pair)[1], 0);
    g_autoptr(json_t) text = json_from_text(whole->str);

    g_autoptr(GPtrArray) calls = NULL;
    g_autofree char *outcome = say_outcome(text, &calls);
    g_string_append_printf(summary, "%s## %s\n", summary->len ? "\n" : "",
                           json_text(text, "title"));
    for (guint i = 0; i < calls->len; i++) {
        g_string_append_printf(summary, "  %s\n", g_strchomp(calls->pdata[i]));
        say_if_cut_off(summary, text, i + 1);
    }
    g_string_append(summary, outcome);
}

static void tell_cases(const json_t *documents, GString *summary)
{
    const json_t *file = json_array_get(documents, 0);
    script.provider = json_text(file, "provider");
    json_each (written, json_at(file, "cases")) {
        g_autoptr(json_t) brief = json_copy(written);
        g_autoptr(json_t) replies = json_object();
        json_object_update(replies, json_at(file, "replies"));
        json_object_update(replies, json_at(written, "replies"));
        json_object_set(brief, "replies", replies);
        tell_case(brief, summary);
    }
    for (EACH_ROW(pair, abbreviations))
        g_string_replace(summary, (*pair)[1], (*pair)[0], 0);
}

int main(int argc, char **argv)
{
    json_setup();
    http_setup();
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    g_autofree char *token_file = NULL;
    close(g_file_open_tmp(NULL, &token_file, NULL));
    g_file_set_contents(token_file, "projected", -1, NULL);
    g_setenv("GCP_WORKLOAD_IDENTITY_TOKEN_FILE", token_file, TRUE);
    int failed = golden_run(argc, argv, "venues", tell_cases);
    g_unlink(token_file);
    return failed;
}
