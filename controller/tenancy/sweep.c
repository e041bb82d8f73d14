/* Chores on one tenant that no Slice asks for: what a crash left half done, and what has expired.
 */
#include "controller/tenancy/survey.h"

#include "common/json.h"
#include "common/log.h"
#include "controller/tenancy/purge.h"
#include "controller/tenancy/record.h"
#include "controller/tenancy/release.h"

/* `*slice` is NULL if there is none of the mark's name. False if that cannot be learnt. */
static bool find_slice(const Visit *visit, json_t **slice)
{
    const Mark *mark = &visit->mark;
    g_autofree char *key = store_key(mark->namespace, mark->name);
    *slice = store_get(controller_store(visit->tenancy->slices), key);
    return *slice || kube_find(visit->tenancy->runtime->kube, &slice_kind, mark->namespace,
                               mark->name, slice, NULL);
}

static bool slice_is_gone(const Visit *visit)
{
    g_autoptr(json_t) slice = NULL;
    return find_slice(visit, &slice) && !slice;
}

/* Whether another instance has the tenant's data, by a fresh reading, and no switch to this one
 * can still be made there. */
static bool lives_elsewhere(const Visit *visit)
{
    Location at = {0};
    ledger_locate(visit->ledger, visit->name, NULL, false, &at);
    bool is_other = at.link && at.tenant && !same(at.instance, visit->at.instance);
    g_auto(Visit) home = {0};
    if (is_other)
        home = visit_to(visit->tenancy, visit->job, visit->ledger, at.instance, visit->name);
    location_clear(&at);

    home.jumps_queue = true;
    return home.at.link && visit_begin(&home, NULL) && home.mark.parsed &&
           (home.mark.state == TENANT_ACTIVE || home.mark.state == TENANT_RETAINED) &&
           home.at.tenant->has_data;
}

/* Its Slice was deleted in the middle of the move, and the original with it. */
static bool is_forsaken(const Visit *visit)
{
    g_auto(Visit) origin =
        visit_to(visit->tenancy, visit->job, visit->ledger, visit->mark.peer, visit->name);
    g_autoptr(json_t) slice = NULL;
    return origin.at.link && !origin.at.tenant && find_slice(visit, &slice) &&
           !same(json_text(slice, "metadata.uid"), visit->mark.uid);
}

static void drop_unfinished(Visit *visit)
{
    g_autofree char *slice = store_key(visit->mark.namespace, visit->mark.name);
    bool is_aside = !mark_is_home(&visit->mark);
    bool is_stray = is_aside ? lives_elsewhere(visit) || is_forsaken(visit)
                             : visit->at.twice || slice_is_gone(visit);
    if (is_stray && visit_begin(visit, NULL) && (is_aside || visit_is_disposable(visit)) &&
        visit_drop(visit, NULL)) {
        log_info("removed a tenant that was never published", "tenant", job_name(visit->job));
        tenancy_wake_tenant(visit->tenancy, slice);
    }
}

/* An old copy is kept while it may be the only one, and retained data while a Slice wants it. */
static void drop_expired(Visit *visit)
{
    bool is_spare =
        visit->mark.state == TENANT_DEPARTED ? lives_elsewhere(visit) : slice_is_gone(visit);
    if (is_spare && visit_begin(visit, NULL) &&
        ledger_has_expired(visit->ledger, visit->at.instance, visit->name))
        purge_tenant(visit, NULL);
}

/* Records are lost with their cluster. The next survey makes up for a failure. */
static void restore_record(Visit *visit)
{
    g_autoptr(json_t) record = record_find(visit->tenancy, visit->name);
    if (!record && !visit->at.twice && visit_begin(visit, NULL))
        record_write(visit->tenancy, visit->name, visit->at.instance, &visit->mark, NULL);
}

void sweep_run(Job *job, void *context)
{
    g_auto(GStrv) names = g_strsplit(job_name(job), "/", 3);
    g_autoptr(Ledger) ledger = tenancy_enter(context, job, names[0]);
    /* Of two copies one must stay, so the tenant's lane comes before the ledger is read. */
    if (!ledger || !visit_enter_tenant(&(Visit){.job = job, .name = names[2]}, NULL))
        return;
    g_auto(Visit) visit = visit_to(context, job, ledger, names[1], names[2]);
    if (!visit.at.link || !visit.mark.parsed)
        return;

    if (visit.mark.state == TENANT_CREATING || visit.mark.state == TENANT_ARRIVING)
        drop_unfinished(&visit);
    else if (visit.mark.state == TENANT_RELEASED)
        release_finish(&visit, NULL);
    else if (ledger_has_expired(ledger, names[1], visit.name))
        drop_expired(&visit);
    else if (visit.mark.state == TENANT_RETAINED)
        restore_record(&visit);
    if (visit.fault)
        log_warn("cannot clear a tenant away", "tenant", job_name(job), "error",
                 visit.fault->message);
}
