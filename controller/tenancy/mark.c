#include "controller/tenancy/mark.h"

#include "common/json.h"
#include "common/names.h"

static const char *const state_names[] = {
    [TENANT_CREATING] = "creating", [TENANT_ACTIVE] = "active", [TENANT_RETAINED] = "retained",
    [TENANT_ARRIVING] = "arriving", [TENANT_MOVING] = "moving", [TENANT_DEPARTED] = "departed",
    [TENANT_RELEASED] = "released",
};

bool format_is_later(const char *text)
{
    return text && g_ascii_strtoll(text, NULL, 10) > FORMAT_VERSION;
}

char *realm_name(const json_t *service)
{
    return secret_digest(12, json_text_or(service, "spec.scope", ""),
                         json_text(service, "metadata.name"), NULL);
}

char *tenant_name(const Service *type, const json_t *service, const char *namespace,
                  const char *slice)
{
    g_autofree char *hash =
        secret_digest(16, json_text_or(service, "spec.scope", ""),
                      json_text(service, "metadata.name"), namespace, slice, NULL);
    /* The fixed start keeps clear of digits, and of prefixes that a server reserves. */
    g_autofree char *readable = g_strjoin(" ", "t", namespace, slice, NULL);
    return name_shorten(readable, hash, '_', type->longest_name);
}

char *login_stem_name(const char *tenant, const char *binding)
{
    if (!binding)
        return g_strdup(tenant);
    g_autofree char *hash = secret_digest(LOGIN_SUFFIX_LENGTH - strlen("__a"), binding, NULL);
    return g_strconcat(tenant, "_", hash, NULL);
}

static json_t *parse_versioned(const char *text)
{
    g_autoptr(json_t) parsed = json_from_text(text);
    return json_int_or(parsed, "format", 0) == FORMAT_VERSION ? g_steal_pointer(&parsed) : NULL;
}

void mark_clear(Mark *mark)
{
    json_decref(mark->parsed);
    *mark = (Mark){0};
}

bool mark_parse(const char *text, Mark *mark)
{
    mark_clear(mark);
    mark->parsed = parse_versioned(text);

    const char *state = NULL;
    int dedicated = false;
    json_unpack(mark->parsed, "{ss ss ss ss ss ss ss ss sb so ss}", "scope", &mark->scope,
                "service", &mark->service, "namespace", &mark->namespace, "name", &mark->name,
                "uid", &mark->uid, "namespaceUid", &mark->namespace_uid, "plan", &mark->plan,
                "deletionPolicy", &mark->deletion_policy, "dedicated", &dedicated, "parameters",
                &mark->parameters, "state",
                &state); /* last, so that it is set only if all the rest is */
    mark->dedicated = dedicated;
    mark->adopted = json_flag(mark->parsed, "adopted");
    mark->since = clock_parse_time(json_text(mark->parsed, "since"));
    mark->move = json_text(mark->parsed, "move");
    mark->peer = json_text(mark->parsed, "peer");

    for (TenantState known = 0; known < G_N_ELEMENTS(state_names); known++) {
        if (same(state, state_names[known])) {
            mark->state = known;
            return true;
        }
    }
    mark_clear(mark);
    return false;
}

char *mark_format(const Mark *mark)
{
    g_autoptr(json_t) value =
        json_pack("{si ss ss ss ss ss ss ss ss sb sO ss}", "format", FORMAT_VERSION, "scope",
                  mark->scope, "service", mark->service, "namespace", mark->namespace, "name",
                  mark->name, "uid", mark->uid, "namespaceUid", mark->namespace_uid, "plan",
                  mark->plan, "deletionPolicy", mark->deletion_policy, "dedicated", mark->dedicated,
                  "parameters", mark->parameters, "state", state_names[mark->state]);
    g_autofree char *since = mark->since ? clock_format_precisely(mark->since) : NULL;
    json_put_text(value, "since", since);
    json_put_text(value, "move", mark->move);
    json_put_text(value, "peer", mark->peer);
    if (mark->adopted)
        json_object_set_new(value, "adopted", json_true());
    return json_to_text(value);
}

bool mark_is_home(const Mark *mark)
{
    return mark->state != TENANT_DEPARTED && !(mark->state == TENANT_ARRIVING && mark->move);
}

bool mark_is_shut_for_move(const Mark *mark)
{
    return mark->state == TENANT_MOVING || (mark->state == TENANT_ACTIVE && mark->move);
}

char *login_mark_format(const LoginMark *mark)
{
    g_autofree char *since = mark->since ? clock_format_precisely(mark->since) : NULL;
    g_autofree char *until = mark->until ? clock_format_precisely(mark->until) : NULL;
    g_autoptr(json_t) value =
        json_pack("{si ss* ss* so* ss* ss* ss* ss*}", "format", FORMAT_VERSION, "serial",
                  mark->serial, "binding", mark->binding, "generation",
                  mark->generation ? json_integer(mark->generation) : NULL, "since", since,
                  "request", mark->request, "until", until, "spared", mark->spared);
    json_put_text(value, "porter", mark->porter);
    return json_to_text(value);
}

void login_mark_clear(LoginMark *mark)
{
    json_decref(mark->parsed);
    *mark = (LoginMark){0};
}

bool login_mark_parse(const Login *login, LoginMark *mark)
{
    json_t *parsed = login ? parse_versioned(login->mark) : NULL;
    login_mark_clear(mark);
    *mark = (LoginMark){
        .parsed = parsed,
        .serial = json_text(parsed, "serial"),
        .binding = json_text(parsed, "binding"),
        .porter = json_text(parsed, "porter"),
        .generation = (int)json_int_or(parsed, "generation", 0),
        .since = clock_parse_time(json_text(parsed, "since")),
        .request = json_text(parsed, "request"),
        .until = clock_parse_time(json_text(parsed, "until")),
        .spared = json_text(parsed, "spared"),
    };
    return parsed;
}

int tenant_binding_count(const Tenant *tenant)
{
    g_autoptr(json_t) bindings = json_object();
    array_each (Login, login, tenant->logins) {
        g_auto(LoginMark) mark = {0};
        if (login_mark_parse(login, &mark) && mark.binding)
            json_object_set_new(bindings, mark.binding, json_true());
    }
    return (int)json_object_size(bindings);
}
