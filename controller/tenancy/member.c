#include "controller/tenancy/member.h"

#include "common/json.h"
#include "common/names.h"
#include "controller/runtime/conditions.h"
#include "controller/runtime/succession.h"
#include "controller/tenancy/mark.h"

#define MEMBER_ANNOTATION OUR_PREFIX "member"
/* With its number, a name is then a DNS label. */
#define LONGEST_STEM 56

static const char *const stage_names[] = {
    [STAGE_BUILDING] = "Building", [STAGE_FOUND] = "Found", [STAGE_SERVING] = "Serving",
    [STAGE_LEAVING] = "Leaving",   [STAGE_GONE] = "Gone",
};

const char *stage_name(Stage stage)
{
    return stage_names[stage];
}

char *member_name(const json_t *service, const char *template, int number)
{
    const char *name = json_text(service, "metadata.name");
    g_autofree char *hash =
        secret_digest(8, json_text_or(service, "spec.scope", ""), name, template, NULL);
    g_autofree char *readable = g_strjoin(" ", name, template, NULL);
    g_autofree char *stem = name_shorten(readable, hash, '-', LONGEST_STEM);
    return g_strdup_printf("%s-%d", stem, number);
}

static json_t *read_note(const json_t *blueprint)
{
    g_autoptr(json_t) note = json_from_text(object_annotation(blueprint, "member"));
    return json_int_or(note, "format", 0) == FORMAT_VERSION ? g_steal_pointer(&note)
                                                            : json_object();
}

json_t *member_summary(const json_t *blueprint)
{
    const json_t *metadata = json_at(blueprint, "metadata"), *status = json_at(blueprint, "status");
    bool observed =
        json_equal(json_at(metadata, "generation"), json_at(status, "observedGeneration"));
    json_t *stall = json_find(json_at(status, "conditions"), "type", "Stalled");

    json_t *summary = read_note(blueprint);
    json_object_update_new(
        summary,
        json_pack("{ss* ss* ss* ss* sb sb sb sO*}", "name", json_text(metadata, "name"), "uid",
                  json_text(metadata, "uid"), "realm",
                  json_member_text(json_at(metadata, "labels"), MEMBER_LABEL), "venue",
                  json_text(blueprint, "spec.venue"), "deleting",
                  json_at(metadata, "deletionTimestamp") != NULL, "hasOutputs",
                  json_at(status, "outputs") != NULL, "ready",
                  observed && conditions_are_ready(status), "stall", observed ? stall : NULL));
    json_put_filled(summary, "takeover",
                    json_pack("{ss* ss* ss*}", "asked",
                              object_annotation(blueprint, takeover_request.annotation), "answered",
                              json_text(status, takeover_request.echo), "refusal",
                              json_text(json_at(status, "refusals"), takeover_request.annotation)));
    return summary;
}

void member_index(const json_t *summary, GPtrArray *terms)
{
    if (json_text(summary, "realm"))
        g_ptr_array_add(terms, g_strdup(json_text(summary, "realm")));
}

Stage member_stage(const json_t *summary)
{
    for (Stage stage = STAGE_BUILDING; stage <= STAGE_GONE; stage++)
        if (same(json_text(summary, "stage"), stage_names[stage]))
            return stage;
    return STAGE_FOUND;
}

const json_t *member_template(const json_t *service, const json_t *summary)
{
    return json_find(json_at(service, "spec.pool.templates"), "name",
                     json_text(summary, "template"));
}

static json_t *terms_of(const json_t *template)
{
    return json_pack("{sO* sO* sO* sO*}", "labels", json_at(template, "labels"), "maxSlices",
                     json_at(template, "slicesPerInstance"), "tls", json_at(template, "tls"),
                     "settings", json_at(template, "settings"));
}

json_t *member_instance(const json_t *service, const json_t *summary, const char *namespace)
{
    Stage stage = member_stage(summary);
    if (stage == STAGE_GONE || (stage == STAGE_BUILDING && !json_flag(summary, "hasOutputs")))
        return NULL;

    /* Labels tell what the server is, so they wait for the Blueprint. The rest holds at once. */
    const json_t *template = member_template(service, summary);
    json_t *instance = terms_of(template);
    if (!template)
        json_object_update(instance, json_at(summary, "terms"));
    json_object_set(instance, "template", json_at(summary, "template"));
    json_object_del(instance, "labels");
    json_object_set(instance, "labels", json_at(summary, "terms.labels"));

    const char *name = json_text(summary, "name");
    bool open = stage == STAGE_SERVING && template && !json_flag(summary, "deleting");
    json_object_update_new(instance,
                           json_pack("{ss s{ss ss} ss ss}", "name", name, "secretRef", "namespace",
                                     namespace, "name", name, "state", open ? "Active" : "Cordoned",
                                     "stage", stage_names[stage]));
    return instance;
}

/* No edit of a template destroys data unapproved, and one that mends a new member needs no
 * approval. */
static const char *approval_for(const json_t *template, Stage stage)
{
    if (same(json_text(template, "blueprint.approval"), "Always"))
        return "Always";
    return stage == STAGE_BUILDING ? "Never" : "Destructive";
}

static json_t *spec_for(const json_t *template, int number, Stage stage)
{
    json_t *spec = json_deep_copy(json_at(template, "blueprint"));
    json_put_text(spec, "approval", approval_for(template, stage));
    json_put_text(spec, "deletionPolicy", "Retain");
    if (json_at(spec, "variables.member") || json_at(spec, "values.member"))
        json_object_set_new(json_child(spec, "values"), "member", json_integer(number));
    return spec;
}

static char *recipe_of(const json_t *spec)
{
    g_autoptr(SecretText) text = json_to_text(spec);
    return secret_digest(16, text, NULL);
}

/* What a member's note should be, and in `*spec` its new spec if it needs one. A Blueprint cannot
 * change its Venue, so a template that has done so speaks for new members alone. */
static json_t *next_note(const json_t *service, const json_t *summary, Stage stage, json_t **spec)
{
    const json_t *template = member_template(service, summary);
    json_t *note =
        json_pack("{si sO* sO* sO* ss sO* sO*}", "format", FORMAT_VERSION, "service",
                  json_at(service, "metadata.name"), "template", json_at(summary, "template"),
                  "number", json_at(summary, "number"), "stage", stage_names[stage], "recipe",
                  json_at(summary, "recipe"), "terms", json_at(summary, "terms"));
    if (!same(json_text(template, "blueprint.venue"), json_text(summary, "venue")) ||
        stage == STAGE_GONE)
        return note;

    g_autoptr(json_t) wanted = spec_for(template, (int)json_int_or(summary, "number", 0), stage);
    g_autofree char *recipe = recipe_of(wanted);
    bool has_it = same(recipe, json_text(summary, "recipe"));
    if (stage == STAGE_BUILDING || !json_at(summary, "terms") ||
        (has_it && json_flag(summary, "ready")))
        json_object_set_new(note, "terms", terms_of(template));
    json_put_text(note, "recipe", recipe);
    if (!has_it)
        *spec = g_steal_pointer(&wanted);
    return note;
}

bool member_is_current(const json_t *service, const json_t *summary, Stage stage)
{
    g_autoptr(json_t) spec = NULL;
    g_autoptr(json_t) note = next_note(service, summary, stage, &spec);
    return !spec && stage == member_stage(summary) &&
           json_equal(json_at(note, "terms"), json_at(summary, "terms"));
}

static void write_note(json_t *blueprint, const json_t *service, const json_t *summary, Stage stage)
{
    json_t *spec = NULL;
    g_autoptr(json_t) note = next_note(service, summary, stage, &spec);
    g_autofree char *text = json_to_text(note);
    json_put_text(json_child(json_child(blueprint, "metadata"), "annotations"), MEMBER_ANNOTATION,
                  text);
    if (spec)
        json_object_set_new(blueprint, "spec", spec);

    spec = json_child(blueprint, "spec");
    if (stage != STAGE_BUILDING && same(json_text(spec, "approval"), "Never"))
        json_put_text(spec, "approval", "Destructive");
    if (stage == STAGE_GONE)
        json_put_text(spec, "deletionPolicy", "Delete");
}

void member_revise(json_t *blueprint, const json_t *service, Stage stage)
{
    g_autoptr(json_t) summary = member_summary(blueprint);
    write_note(blueprint, service, summary, stage);
}

json_t *member_new(const json_t *service, const json_t *template, int number, Stage stage,
                   const char *namespace)
{
    const char *template_name = json_text(template, "name");
    g_autofree char *name = member_name(service, template_name, number);
    g_autofree char *realm = realm_name(service);
    json_t *blueprint = json_pack("{s{ss ss s{ss}}}", "metadata", "name", name, "namespace",
                                  namespace, "labels", MEMBER_LABEL, realm);
    g_autoptr(json_t) summary = json_pack("{ss si ss*}", "template", template_name, "number",
                                          number, "venue", json_text(template, "blueprint.venue"));
    write_note(blueprint, service, summary, stage);
    return blueprint;
}

char *template_version(const json_t *template)
{
    const json_t *version = json_at(template, "version");
    json_t *databases = json_at(template, "blueprint.managed.database");
    if (!version && json_object_size(databases) == 1)
        version = json_at(json_object_iter_value(json_object_iter(databases)), "version");

    if (json_is_integer(version))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(version));
    const char *text = json_string_value(version);
    return text && g_ascii_isdigit(*text) ? g_strdup(text) : NULL;
}
