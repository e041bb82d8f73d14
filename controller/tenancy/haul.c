/* A haul's turn, its end, and the steps that a move and a first copy share. */
#include "controller/tenancy/haul.h"

#include "common/json.h"
#include "common/log.h"
#include "common/metrics.h"
#include "controller/tenancy/share.h"

/* As many dump programs as the pod's memory holds. */
#define MOST_HAULS 4
#define REPORT_INTERVAL (2 * SECOND)

static const Metric hauls_metric = {"tranche_transfers_total",
                                    "Tries at a move or a copy, by whether they succeeded.",
                                    METRIC_COUNTER,
                                    {"service", "kind", "outcome"}};

static void haul_clear(Haul *haul)
{
    mark_clear(&haul->mark);
    visit_clear(&haul->from);
    visit_clear(&haul->to);
    json_decref(haul->shape);
    secret_free(haul->password);
    g_free(haul->login);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Haul, haul_clear)

static bool is_still_shared(const Haul *haul)
{
    const char *key = json_text(haul->order, "source.slice");
    if (!key || same(json_text(haul->order, "source.namespace"), haul->mark.namespace))
        return true;
    g_autoptr(json_t) source = store_get(controller_store(haul->tenancy->slices), key);
    Access most;
    return slice_gives(source, haul->mark.namespace, &most) && most == haul->access;
}

static bool is_wanted(const Haul *haul)
{
    const json_t *order = haul->order;
    g_autoptr(json_t) slice =
        store_get(controller_store(haul->tenancy->slices), job_name(haul->job));
    g_autoptr(json_t) service = ledger_service(haul->to.ledger);
    const json_t *instances = json_at(service, "spec.instances");
    const json_t *from = json_find(instances, "name", json_text(order, "from"));

    /* A deletion or a suspension raises the generation too. */
    return same(json_text(slice, "metadata.uid"), haul->mark.uid) &&
           json_equal(json_at(slice, "metadata.generation"), json_at(order, "generation")) &&
           !json_flag(service, "spec.suspend") &&
           json_find(instances, "name", json_text(order, "to")) &&
           (!json_flag(order, "isDrain") || same(json_text(from, "state"), "Draining")) &&
           is_still_shared(haul) && lease_held(haul->tenancy->runtime->lease) &&
           !job_is_unwanted(haul->job);
}

bool haul_check_wanted(const Haul *haul, GError **error)
{
    return is_wanted(haul) || reason_pending(error);
}

bool haul_open(Visit *visit, GError **error)
{
    visit->jumps_queue = true;
    if (!visit->at.link)
        return reason_set(error, REASON_INSTANCE_UNREACHABLE, UNREACHABLE_MESSAGE,
                          visit->at.instance);
    visit->inspected = visit_connect(visit, error) && visit_refresh(visit, error);
    return visit->inspected;
}

static bool hindered(Visit *visit, GError **error)
{
    if (!fault_is(visit->fault, FAULT_INVALID))
        return visit_failed(visit, error);
    return reason_set(error, REASON_COPY_FAILED, "%c%s.", g_ascii_toupper(*visit->fault->message),
                      visit->fault->message + 1);
}

bool haul_describe(Haul *haul, GError **error)
{
    Visit *from = &haul->from;
    const Service *type = ledger_type(from->ledger);
    if (!type->can_copy(from->at.link->version, haul->to.at.link->version))
        return reason_set(error, REASON_COPY_FAILED,
                          "Data cannot go from version %s to instance %s, which runs %s. Select "
                          "a newer one with spec.instanceSelector.",
                          from->at.link->version, haul->to.at.instance, haul->to.at.link->version);

    json_decref(haul->shape);
    haul->shape =
        type->describe(from->session, from->at.tenant, haul->purpose, haul->access, &from->fault);
    return haul->shape || hindered(from, error);
}

/* The ledger is not told of the moment between the two tenants, so that it keeps the place. */
bool haul_make_target(Haul *haul, const Mark *mark, GError **error)
{
    Visit *to = &haul->to;
    const Service *type = ledger_type(to->ledger);
    g_autofree char *text = mark_format(mark);
    const TenantOrder order = {
        .name = to->name,
        .mark = text,
        .parameters = mark->parameters,
        .plan_parameters = json_at(haul->order, "planParameters"),
        .capacity = (int)json_int_or(to->at.spec, "maxSlices", 0),
        .data = haul->purpose == COPY_TO_MOVE ? haul->from.at.tenant->data : NULL,
        .shape = haul->shape,
    };
    bool is_ours = to->at.tenant && same(to->at.tenant->mark, text);
    if ((is_ours && !type->drop_tenant(to->session, to->at.tenant, &to->fault)) ||
        !type->ensure_tenant(to->session, NULL, &order, &to->fault))
        return hindered(to, error);
    return visit_refresh_marked(to, error);
}

static json_t *without_limits(const Visit *visit)
{
    json_t *parameters = json_deep_copy(visit->mark.parameters);
    for (const Parameter *each = ledger_type(visit->ledger)->parameters; each->name; each++)
        if (each->type == PARAMETER_LIMIT && each->per_login)
            json_object_set_new(parameters, each->name, json_integer(-1));
    return parameters;
}

static Credential credential_at(const Visit *visit, const char *login, const SecretText *password,
                                const json_t *parameters)
{
    Credential credential = link_credential(visit->at.link, visit->name, login, parameters);
    credential.data = visit->at.tenant->data;
    credential.password = password;
    return credential;
}

bool haul_enter_target(Haul *haul, const char *login, const LoginMark *mark, GError **error)
{
    Visit *to = &haul->to;
    g_free(haul->login);
    secret_free(haul->password);
    haul->login = g_strdup(login);
    haul->password = secret_new_password();

    g_autoptr(json_t) parameters = without_limits(to);
    const Credential credential = credential_at(to, login, haul->password, parameters);
    if (!visit_ensure_login(to, &credential, mark, error))
        return false;
    if (!to->at.link->type->try_login(&credential, &to->fault))
        return reason_set(error, REASON_COPY_FAILED,
                          "Instance %s does not let a login in at its address for tenants. Ask "
                          "the platform team.",
                          to->at.instance);
    return visit_refresh_marked(to, error);
}

void haul_report(Haul *haul, int64_t copied)
{
    const char *slice = job_name(haul->job);
    transits_advance(haul->tenancy->transits, slice, copied, json_int_or(haul->shape, "bytes", 0));
    controller_wake(haul->tenancy->slices, slice, PRIORITY_URGENT);
    haul->next_report = clock_now() + REPORT_INTERVAL;
}

static bool goes_on(int64_t bytes, void *context)
{
    Haul *haul = context;
    if (haul->next_report && clock_now() >= haul->next_report)
        haul_report(haul, bytes);
    return is_wanted(haul);
}

static bool carry(Haul *haul, const Credential *porter, bool is_rehearsal, GError **error)
{
    Visit *from = &haul->from, *to = &haul->to;
    if (!visit_refresh_marked(from, error))
        return false;

    g_autoptr(json_t) parameters = without_limits(to);
    Copy copy = {
        .purpose = haul->purpose,
        .from = {from->session, from->at.tenant, *porter},
        .to = {to->session, to->at.tenant,
               credential_at(to, haul->login, haul->password, parameters)},
        .shape = haul->shape,
        .is_rehearsal = is_rehearsal,
        .goes_on = goes_on,
        .context = haul,
    };
    copy.from.login.address = &from->at.link->site.address;
    copy.to.login.address = &to->at.link->site.address;
    if (ledger_type(to->ledger)->copy(&copy, &to->fault))
        return true;
    if (fault_is(to->fault, FAULT_INVALID) || fault_is(to->fault, FAULT_STALE))
        return hindered(to, error);
    return reason_set(error, REASON_COPY_FAILED,
                      "The copy from instance %s to %s broke off. If this lasts, ask the platform "
                      "team; Tranche's log has the cause.",
                      from->at.instance, to->at.instance);
}

bool haul_copy(Haul *haul, bool is_rehearsal, GError **error)
{
    Visit *from = &haul->from;
    g_autofree char *role = g_strconcat("porter for ", job_name(haul->job), NULL);
    g_autofree char *stem = login_stem_name(from->name, role);
    g_autofree char *login = g_strconcat(stem, "_a", NULL);
    g_autoptr(SecretText) password = secret_new_password();
    g_autoptr(json_t) parameters = without_limits(from);
    g_autoptr(Tenant) original G_GNUC_UNUSED = tenant_ref(from->at.tenant); /* lends its `data` */

    Credential porter = credential_at(from, login, password, parameters);
    porter.access = haul->access;
    if (!visit_ensure_login(from, &porter, &(LoginMark){.porter = job_name(haul->job)}, error))
        return false;
    if (carry(haul, &porter, is_rehearsal, error))
        return credential_revoke(from, login, error);

    /* A tenant that is stopped should not wait for this. Its own pass does it. */
    if (!haul->has_stopped_writes && !from->fault)
        credential_revoke(from, login, NULL);
    return false;
}

static bool take_turn(Haul *haul, const json_t *service)
{
    g_autofree char *lane =
        g_strjoin(" ", haul->purpose == COPY_TO_MOVE ? "moves from" : "copies from",
                  json_text(haul->order, "service"), json_text(haul->order, "from"), NULL);
    return job_enter(haul->job, lane, (unsigned)json_int_or(service, "spec.moves.parallel", 2)) &&
           job_enter(haul->job, "all hauls", MOST_HAULS) && visit_enter_tenant(&haul->to, NULL);
}

static void conclude(Haul *haul, const GError *error)
{
    Tenancy *tenancy = haul->tenancy;
    const char *slice = job_name(haul->job), *service = ledger_name(haul->to.ledger);
    const char *kind = haul->purpose == COPY_TO_MOVE ? "move" : "copy";
    const GError *cause = haul->to.fault ? haul->to.fault : haul->from.fault;
    if (error && error->domain != REASON)
        cause = error;

    const Failure failure = {
        .inputs = json_text(haul->order, "inputs"),
        .trouble = error && error->domain == REASON && !reason_is(error, REASON_PENDING)
                       ? error->message
                       : NULL,
        .cause = cause ? cause->message : NULL,
        .was_outage = haul->has_stopped_writes,
    };
    transits_end(tenancy->transits, slice, error ? &failure : NULL);
    metric_record(&hauls_metric, 1, service, kind, error ? "failed" : "done");
    log_write(failure.trouble ? LOG_LEVEL_WARN : LOG_LEVEL_INFO,
              error ? "transfer given up" : "transfer done", "kind", kind, "name", slice, "from",
              json_text(haul->order, "from"), "to", haul->to.at.instance, "detail", failure.trouble,
              "error", failure.cause, NULL);

    g_autofree char *ticket = move_ticket(haul->to.name);
    ledger_withdraw(haul->to.ledger, haul->purpose == COPY_TO_MOVE ? ticket : haul->to.name, true);
    if (error)
        tenancy_sweep(tenancy, service, haul->to.at.instance, haul->to.name);
    controller_wake(tenancy->slices, slice, PRIORITY_URGENT);
    tenancy_wake_bindings(tenancy, slice, PRIORITY_URGENT);
    controller_wake(tenancy->services, service, PRIORITY_ROUTINE);
}

void haul_run(Job *job, void *context)
{
    Tenancy *tenancy = context;
    g_auto(Transit) transit = transits_get(tenancy->transits, job_name(job), NULL);
    g_autoptr(Ledger) ledger = tenancy_enter(tenancy, job, json_text(transit.order, "service"));
    if (!ledger)
        return;

    const json_t *order = transit.order;
    g_autoptr(json_t) service = ledger_service(ledger);
    g_auto(Haul) haul = {
        .tenancy = tenancy,
        .job = job,
        .order = order,
        .purpose = json_at(order, "source") ? COPY_TO_BEGIN : COPY_TO_MOVE,
        .access = json_flag(order, "source.isReadOnly") ? ACCESS_READ_ONLY : ACCESS_READ_WRITE,
        .to = visit_to(tenancy, job, ledger, json_text(order, "to"), json_text(order, "tenant")),
    };
    mark_parse(json_text(order, "mark"), &haul.mark);
    if (!take_turn(&haul, service))
        return;
    if (!transits_start(tenancy->transits, job_name(job), order)) {
        job_again(job, 0);
        return;
    }

    g_autoptr(GError) error = NULL;
    controller_wake(tenancy->slices, job_name(job), PRIORITY_ROUTINE);
    if (haul_check_wanted(&haul, &error))
        (haul.purpose == COPY_TO_MOVE ? haul_move : haul_first_copy)(&haul, &error);
    conclude(&haul, error);
}
