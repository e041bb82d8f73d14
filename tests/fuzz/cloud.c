/* The clouds' replies, through each kind's calls and decoders.
 *
 * An input is two bytes that choose a case, and then choices for growth.h, or a status and a body.
 * The link puts the functions below in place of HTTP, so nothing is sent anywhere. */
#include "examples.h"
#include "growth.h"

#include "adapters/aws/xml.h"
#include "adapters/cloud/pace.h"
#include "adapters/http/http.h"
#include "controller/planner/diff.h"
#include "controller/planner/saved.h"

#define NIL "00000000-0000-0000-0000-000000000000"
#define TOKEN "0123456789abcdef0123456789abcdef"
#define MOST_CALLS 24
#define CHOICES 251

/* What the examples ask of a venue: a listing, and the changes of a resource, where there is one.
 */
typedef struct {
    const Provider *provider;
    Scope scope;
    Resource *sample;
} Case;

static GArray *cases;
static int calls;
static const char *raw; /* the input's status and body, or NULL while replies grow */
static size_t raw_length;
static bool is_growing;

#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name
WRAP(http_send);
WRAP(pace_call);
WRAP(buffer_to_json);
WRAP(xml_to_json);

static long status_for(unsigned choice)
{
    static const long others[] = {201, 202, 204, 301, 400, 401, 403, 404, 404, 409, 412, 429, 500};
    return choice < 230 ? 200 : others[choice % G_N_ELEMENTS(others)];
}

bool __wrap_http_send(Http *http G_GNUC_UNUSED, const HttpRequest *request, HttpReply *reply,
                      GError **error)
{
    REQUIRE(*request->path == '/' && !strpbrk(request->path, "\r\n"), "%s", request->path);
    if (++calls > MOST_CALLS)
        return fault_set(error, FAULT_UNREACHABLE, "enough");

    is_growing = false;
    reply->status = 200;
    if (g_str_has_suffix(request->path, "/token")) {
        buffer_add(&reply->body, "{\"access_token\": \"a.e30.c\", \"expires_in\": 3600}", NULL);
    } else if (raw) {
        reply->status = status_for((uint8_t)*raw);
        buffer_append(&reply->body, raw + 1, raw_length - 1);
    } else {
        is_growing = true;
        reply->status = status_for(growth_choose("status"));
        buffer_add(&reply->body, "<Response/>", NULL);
        json_decref(reply->headers);
        reply->headers = growth_reply(true);
    }
    return true;
}

/* With no waiting. */
bool __wrap_pace_call(Pace *pace G_GNUC_UNUSED, const char *budget G_GNUC_UNUSED, Attempt attempt,
                      void *context, GError **error)
{
    return attempt(context, &(Micros){0}, error);
}

json_t *__wrap_buffer_to_json(const Buffer *buffer)
{
    return is_growing ? growth_reply(false) : __real_buffer_to_json(buffer);
}

json_t *__wrap_xml_to_json(const Buffer *xml)
{
    return is_growing ? json_pack("{so}", "Response", growth_reply(true)) : __real_xml_to_json(xml);
}

static VenueSession *sign_in(const Provider *provider)
{
    const bool is_gcp = same(provider->dialect->provider, "gcp");
    g_autoptr(json_t) spec =
        json_pack("{ss ss}", "endpoint", "http://127.0.0.1:1", "project", "shop");
    g_autoptr(json_t) secret =
        json_pack("{ss ss ss ss ss ss}", "AWS_ACCESS_KEY_ID", "A", "AWS_SECRET_ACCESS_KEY", "B",
                  "AZURE_TENANT_ID", NIL, "AZURE_CLIENT_ID", NIL, "AZURE_SUBSCRIPTION_ID", NIL,
                  "AZURE_CLIENT_SECRET", "C");
    /* Signing with a key would take most of the time. */
    if (is_gcp)
        json_object_set_new(spec, "credentials",
                            json_pack("{s{ss}}", "workloadIdentity", "audience", "pool"));
    g_autoptr(GError) error = NULL;
    VenueSession *session = provider->open(&(VenueAccess){spec, is_gcp ? NULL : secret}, &error);
    REQUIRE(session, "%s", error->message);
    return session;
}

/* Clears `*error`, and gives the next call its own count. */
static bool conclude(bool succeeded, GError **error)
{
    require_verdict(succeeded, *error);
    g_clear_error(error);
    calls = 0;
    return succeeded;
}

static void follow(const Case *asked, VenueSession *session, Operation *operation)
{
    g_autoptr(GError) error = NULL;
    for (int polls = 0; operation->handle && polls < 2; polls++)
        conclude(asked->provider->poll(session, operation, &error), &error);
    g_free(operation->handle);
    *operation = (Operation){0};
}

/* What the engine has taken in must be fit for a snapshot's file. */
static void require_sound(const Dialect *dialect, Resource *resource)
{
    g_autoptr(Snapshot) snapshot = snapshot_new(NULL, NULL);
    snapshot_put(snapshot, resource);
    g_autoptr(json_t) saved = saved_from_snapshot(dialect, snapshot);
    g_autoptr(GError) error = NULL;
    g_autoptr(Snapshot) again = saved_to_snapshot(dialect, saved, &error);
    REQUIRE(again, "%s: %s: %s", resource->kind->name, error->message, json_to_text(saved));
}

static void change(const Case *asked, VenueSession *session, const Resource *live)
{
    const Provider *provider = asked->provider;
    const Resource *wanted = asked->sample;
    g_autoptr(json_t) changed = diff_resource(live, wanted, NULL, NULL);
    g_autoptr(json_t) set_tags = diff_tags(live, wanted->tags);
    g_autoptr(json_t) unset_tags = resource_stale_tags(live, wanted->tags);
    json_object_del(changed, "tags");
    field_each (field, wanted->kind)
        if (field->change == CHANGE_REPLACE)
            json_object_del(changed, field->name);

    g_autoptr(GError) error = NULL;
    Operation operation = {0};
    const Update update = {live, wanted, changed, set_tags, unset_tags};
    if (json_object_size(changed) || json_object_size(set_tags))
        conclude(provider->update(session, &update, &operation, &error), &error);
    follow(asked, session, &operation);
    conclude(provider->delete (session, live, &operation, &error), &error);
    follow(asked, session, &operation);
}

static void use_kind(const Case *asked, VenueSession *session)
{
    const Provider *provider = asked->provider;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) listed = resources_new();
    if (!conclude(provider->list(session, &asked->scope, listed, &error), &error))
        g_ptr_array_set_size(listed, 0);

    const Resource *live = asked->sample;
    array_each (Resource, resource, listed) {
        if (!resource_take_in(resource))
            continue;
        require_sound(provider->dialect, resource);
        if (live && resource->kind == live->kind)
            live = resource;
    }
    if (!live)
        return;

    Operation operation = {0};
    g_autoptr(Resource) made = provider->create(session, asked->sample, TOKEN, &operation, &error);
    conclude(made, &error);
    follow(asked, session, &operation);
    change(asked, session, live);
    if (g_str_has_prefix(asked->sample->key ? asked->sample->key : "", "managed.cluster.") &&
        key_is_principal(asked->sample->key)) {
        g_autoptr(json_t) entry = provider->enter_cluster(session, live, &error);
        conclude(entry, &error);
    }
}

static void use_account(const Provider *provider, VenueSession *session)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *account = provider->identify(session, &error), *claim = NULL;
    conclude(account, &error);
    conclude(provider->read_claim(session, OWNER, &claim, &error), &error);
    conclude(provider->write_claim(session, OWNER, "{}", !claim, &error), &error);
    conclude(provider->write_claim(session, OWNER, NULL, false, &error), &error);
}

static const Case *case_of(const char *text)
{
    return &g_array_index(cases, Case, ((uint8_t)text[0] << 8 | (uint8_t)text[1]) % cases->len);
}

static void use(const Case *asked)
{
    VenueSession *session = sign_in(asked->provider);
    if (asked->scope.kind)
        use_kind(asked, session);
    else
        use_account(asked->provider, session);
    asked->provider->close(session);
}

static void run_grown(const char *text, size_t length)
{
    if (length < 3)
        return;
    growth_begin(text + 2, length - 2, case_of(text)->sample);
    use(case_of(text));
    growth_end();
}

static void run_raw(const char *text, size_t length)
{
    if (length < 3)
        return;
    raw = text + 2;
    raw_length = length - 2;
    use(case_of(text));
}

static void add_case(const Provider *provider, const Kind *kind, Scope scope, Resource *sample)
{
    static GHashTable *known;
    known = known ? known : g_hash_table_new(NULL, NULL);
    if (region_is_cluster(scope.region) || !g_hash_table_add(known, (void *)kind))
        return;
    scope = (Scope){scope.kind, g_strdup(scope.region), g_strdup(scope.filter)};
    g_array_append_vals(cases, &(Case){provider, scope, sample ? resource_ref(sample) : NULL}, 1);
}

/* Notes what lowering looks up. It gives no listing, so each is taken as it is offline. */
static bool note_facts(const Scope *scopes, size_t count, Listing **listings G_GNUC_UNUSED,
                       void *provider, GError **error G_GNUC_UNUSED)
{
    for (const Scope *scope = scopes; scope < scopes + count; scope++)
        if (scope->kind->assume || scope->kind == ((const Provider *)provider)->dialect->quota)
            add_case(provider, scope->kind, *scope, NULL);
    return true;
}

static void find_cases(void)
{
    g_setenv("GCP_WORKLOAD_IDENTITY_TOKEN_FILE", SOURCE_ROOT "/tests/fuzz/seeds/watch.txt", TRUE);
    cases = g_array_new(FALSE, FALSE, sizeof(Case));
    for (const Provider *const *provider = providers; *provider; provider++)
        if ((*provider)->dialect->catalogue)
            g_array_append_vals(cases, &(Case){*provider}, 1);

    g_autoptr(json_t) examples = example_blueprints();
    json_each (example, examples) {
        const Provider *provider = example_provider(example);
        g_auto(Look) look = {0};
        example_plan(example, snapshot_new(NIL, &(SnapshotSource){note_facts, (void *)provider}),
                     NULL, &look);
        g_autoptr(GPtrArray) made = look.findings->count ? NULL : snapshot_contents(look.snapshot);
        array_each (Resource, sample, made)
            add_case(provider, sample->kind,
                     scope_of(sample->kind, sample->region,
                              sample->kind->by_name ? resource_name(sample) : NULL),
                     sample);
    }
}

static GString *input_for(guint index)
{
    return g_string_new_len((const char[]){(char)(index >> 8), (char)index}, 2);
}

static void sow_grown(void)
{
    find_cases();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint i = 0; i < 4 * cases->len; i++) {
        g_autoptr(GString) input = input_for(i);
        for (int choice = 0; choice < CHOICES; choice++)
            g_string_append_c(input, (char)g_rand_int(random));
        seed_bytes(input->str, input->len);
    }
}

FUZZ_TARGET(cloud_kinds, run_grown, sow_grown, .runs = 1000)

static void sow_raw(void)
{
    find_cases();
    g_autoptr(json_t) replies = documents_in("tests/fuzz/seeds/replies.yaml");
    json_each (reply, replies) {
        guint index = 0;
        while (index < cases->len && !(g_array_index(cases, Case, index).scope.kind &&
                                       same(g_array_index(cases, Case, index).scope.kind->name,
                                            json_text(reply, "kind"))))
            index++;
        REQUIRE(index < cases->len, "%s", json_text(reply, "kind"));
        uint8_t choice = 0;
        while (status_for(choice) != json_int_or(reply, "status", 200))
            choice++;
        g_autoptr(GString) input = g_string_append_c(input_for(index), (char)choice);
        g_string_append(input, json_text(reply, "body"));
        seed_bytes(input->str, input->len);
    }
}

FUZZ_TARGET(cloud_bytes, run_raw, sow_raw, .runs = 300)
