/* What happens to a tenant when its Slice is deleted. */
#include "controller/tenancy/slice.h"

#include "common/json.h"
#include "controller/tenancy/record.h"
#include "controller/tenancy/release.h"

const char *slice_deletion_policy(const Pass *pass, const Mark *mark)
{
    return mark->adopted ? "Retain"
                         : json_text_or(pass->object, "spec.deletionPolicy", mark->deletion_policy);
}

/* Those of bindings and porters, and those that were to end with an overlap. */
static bool revoke_extra_logins(Visit *visit, GError **error)
{
    g_autoptr(Tenant) tenant = tenant_ref(visit->at.tenant);
    array_each (Login, login, tenant->logins) {
        g_auto(LoginMark) mark = {0};
        login_mark_parse(login, &mark);
        if ((mark.binding || mark.porter || mark.until) &&
            !credential_revoke(visit, login->name, error))
            return false;
    }
    return true;
}

/* The mark changes last, so that every retained tenant is locked and has its record. */
static bool retain(Visit *visit, GError **error)
{
    if (!visit->at.link->type->lock_tenant(visit->session, visit->at.tenant, &visit->fault))
        return visit_failed(visit, error);
    if (!revoke_extra_logins(visit, error) ||
        !record_write(visit->tenancy, visit->name, visit->at.instance, &visit->mark, error))
        return false;

    Mark retained = visit->mark;
    retained.state = TENANT_RETAINED;
    retained.since = visit->mark.state == TENANT_RETAINED ? retained.since : clock_wall();
    retained.move = retained.peer = NULL;
    return visit_write_mark(visit, &retained, error);
}

/* What moves have left behind. One on a server that is down stays, and can be purged. */
static bool drop_old_copies(const Visit *home, GError **error)
{
    g_autoptr(GPtrArray) holders = ledger_holders(home->ledger, home->name, TENANT_DEPARTED);
    array_each (char, holder, holders) {
        g_auto(Visit) old = visit_to(home->tenancy, home->job, home->ledger, holder, home->name);
        old.jumps_queue = true;
        if (old.at.link && old.mark.state == TENANT_DEPARTED &&
            !(visit_begin(&old, error) && visit_drop(&old, error)))
            return false;
    }
    return true;
}

static bool release(Pass *pass, GError **error)
{
    Visit *visit = &((Share *)pass->state)->visit;
    g_autoptr(GError) failure = NULL;
    if (!slice_locate(pass, &failure)) {
        /* With no service, only a Slice that was placed can have anything to release. */
        bool never_placed = !visit->ledger && !json_text(pass->object, "status.instance");
        return never_placed || fault_pass(error, &failure);
    }
    if (!visit->at.instance)
        return true;
    if (!visit_begin(visit, error))
        return false;

    /* A Slice that was refused, or that never took up a retained tenant, has nothing there. */
    const Tenant *tenant = visit->at.tenant;
    if (!same(visit->mark.uid, pass->uid))
        return true;

    if (visit->mark.state == TENANT_RELEASED)
        return release_let_go(pass, error);

    if (!record_check(visit->tenancy, visit->name, error))
        return false;

    bool deletes = same(slice_deletion_policy(pass, &visit->mark), "Delete");
    if (tenant->foreign || !(deletes || visit_is_disposable(visit)))
        return retain(visit, error);
    return (!deletes || (visit_settle(visit, error) && drop_old_copies(visit, error))) &&
           record_remove(visit->tenancy, visit->name, error) && visit_drop(visit, error);
}

bool slice_release(Pass *pass, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (json_flag(pass->status, "released") || release(pass, &failure))
        return true;

    bool gave_up =
        pass_is_abandoned(pass) && failure->domain == REASON && !reason_is(failure, REASON_PENDING);
    return gave_up || fault_pass(error, &failure);
}
