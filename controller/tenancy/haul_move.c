/* A move. The switch is one write, to the original's mark, so going back needs only that server. */
#include "controller/tenancy/haul.h"

#include "common/json.h"
#include "controller/tenancy/keyring.h"

/* One that is stalled may still log in, and would never be given the new address. */
static bool check_bindings(const Haul *haul, GError **error)
{
    array_each (Login, login, haul->from.at.tenant->logins) {
        g_auto(LoginMark) mark = {0};
        if (!login_mark_parse(login, &mark) || !mark.binding)
            continue;
        g_autoptr(json_t) binding =
            store_get(controller_store(haul->tenancy->bindings), mark.binding);
        if (json_find(json_at(binding, "status.conditions"), "type", "Stalled"))
            return reason_set(error, REASON_COPY_FAILED,
                              "SliceBinding %s is not Ready, so its Secret could not be switched. "
                              "Mend it, or delete it.",
                              mark.binding);
    }
    return true;
}

static bool check_original(const Haul *haul, GError **error)
{
    const Visit *from = &haul->from;
    return (from->mark.state == TENANT_ACTIVE && same(from->mark.uid, haul->mark.uid) &&
            from->at.tenant->has_data && !from->at.tenant->foreign) ||
           reason_pending(error);
}

static bool check_holders(const Haul *haul, GError **error)
{
    const Visit *from = &haul->from;
    g_autofree char *suspended =
        tenancy_find_suspended(haul->tenancy, job_name(haul->job), from->at.tenant);
    if (suspended)
        return reason_set(error, REASON_COPY_FAILED,
                          "%s is suspended, so its Secret could not be switched. Resume it.",
                          suspended);
    return check_bindings(haul, error);
}

/* Makes or unlocks it, with its limits and access. Its password is left to its holder. */
static bool set_login_like(Visit *visit, const Login *login, const LoginMark *mark, GError **error)
{
    g_autoptr(json_t) parameters = json_copy(visit->mark.parameters);
    g_autoptr(json_t) limits = json_from_text(login->limits);
    json_object_update(parameters, limits);

    Credential credential = link_credential(visit->at.link, visit->name, login->name, parameters);
    credential.data = visit->at.tenant->data;
    credential.binding = mark->binding;
    credential.access = login->access;
    return visit_ensure_login(visit, &credential, mark, error) &&
           visit_refresh_marked(visit, error);
}

bool move_undo(Visit *visit, GError **error)
{
    if (!mark_is_shut_for_move(&visit->mark))
        return true;
    /* First, since no switch can follow it. It names the move until every login is open again. */
    Mark reopening = visit->mark;
    reopening.state = TENANT_ACTIVE;
    if (!visit_write_mark(visit, &reopening, error))
        return false;

    g_autoptr(Tenant) locked = tenant_ref(visit->at.tenant);
    array_each (Login, login, locked->logins) {
        g_auto(LoginMark) mark = {0};
        if (login_mark_parse(login, &mark) && !mark.porter &&
            !set_login_like(visit, login, &mark, error))
            return false;
    }
    return visit_mark_active(visit, error);
}

/* Logins are there before the data, which may name them. Those in an overlap stay behind: whoever
 * still has one has the old address too. */
static bool make_twin(Haul *haul, const Mark *arriving, GError **error)
{
    const Visit *from = &haul->from;
    g_auto(Keyring) own =
        keyring_read(ledger_type(from->ledger), from->at.tenant, from->name, NULL);
    const Seat *current = keyring_current(&own, NULL);
    if (!haul_make_target(haul, arriving, error))
        return false;

    array_each (Login, login, own.tenant->logins) {
        g_auto(LoginMark) mark = {0};
        if (!login_mark_parse(login, &mark) || mark.until || mark.porter || login == current->login)
            continue;
        mark.serial = NULL;
        if (!set_login_like(&haul->to, login, &mark, error))
            return false;
    }
    LoginMark mark = current->mark;
    mark.serial = NULL;
    return haul_enter_target(haul, current->name, &mark, error);
}

static bool mark_original(Haul *haul, TenantState state, const char *move, GError **error)
{
    Mark mark = haul->from.mark;
    mark.state = state;
    mark.since = clock_wall();
    mark.move = move;
    mark.peer = haul->to.at.instance;
    return haul_check_wanted(haul, error) && visit_write_mark(&haul->from, &mark, error);
}

static bool stop_writes(Haul *haul, const char *move, GError **error)
{
    Visit *from = &haul->from;
    haul_report(haul, 0);
    haul->has_stopped_writes = true;
    if (!mark_original(haul, TENANT_MOVING, move, error))
        return false;
    tenancy_wake_bindings(haul->tenancy, job_name(haul->job), PRIORITY_URGENT);
    if (!from->at.link->type->lock_tenant(from->session, from->at.tenant, &from->fault))
        return visit_failed(from, error);
    /* Again, since the tenant may have done anything up to this moment. */
    return visit_refresh_marked(from, error) && haul_describe(haul, error);
}

static bool switch_over(Haul *haul, const char *move, GError **error)
{
    Visit *to = &haul->to;
    if (!visit_refresh_marked(to, error))
        return false;
    if (!same(to->mark.move, move) || !to->at.tenant->has_data)
        return reason_pending(error);
    return check_holders(haul, error) && mark_original(haul, TENANT_DEPARTED, move, error) &&
           visit_settle(to, error);
}

/* The Slice's pass would do it too, but not if it is suspended, or the operator is stopping. */
static void reopen(const Haul *haul)
{
    const Visit *from = &haul->from;
    g_auto(Visit) again =
        visit_to(haul->tenancy, haul->job, from->ledger, from->at.instance, from->name);
    if (!again.at.link) /* as while its service is suspended */
        again.at.link = link_ref(from->at.link);
    if (haul_open(&again, NULL))
        move_undo(&again, NULL);
}

bool haul_move(Haul *haul, GError **error)
{
    Visit *from = &haul->from, *to = &haul->to;
    *from =
        visit_to(haul->tenancy, haul->job, to->ledger, json_text(haul->order, "from"), to->name);
    g_autofree char *ticket = move_ticket(to->name);
    g_autofree char *move = secret_random_hex(12);
    Mark arriving = haul->mark;
    arriving.state = TENANT_ARRIVING;
    arriving.since = clock_wall();
    arriving.move = move;
    arriving.peer = from->at.instance;

    if (!ledger_pin(to->ledger, ticket, to->at.instance))
        return reason_pending(error);
    /* A rehearsal, while the tenant goes on working. */
    if (!haul_open(from, error) || !haul_open(to, error) || !check_original(haul, error) ||
        !check_holders(haul, error) || !haul_describe(haul, error) ||
        !make_twin(haul, &arriving, error) || !haul_copy(haul, true, error) ||
        !make_twin(haul, &arriving, error))
        return false;

    if (stop_writes(haul, move, error) && haul_copy(haul, false, error) &&
        switch_over(haul, move, error))
        return true;
    reopen(haul);
    return false;
}
