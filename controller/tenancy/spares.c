/* Keeps an instance's spares. */
#include "controller/tenancy/survey.h"

#include "common/json.h"
#include "common/log.h"
#include "controller/tenancy/parameters.h"
#include "controller/tenancy/visit.h"

static bool any_plan_uses_spares(Ledger *ledger)
{
    const Service *type = ledger_type(ledger);
    g_autoptr(json_t) service = ledger_service(ledger);
    json_each (plan, json_at(service, "spec.plans")) {
        g_autoptr(json_t) parameters = parameters_of_plan(type, plan, NULL);
        if (parameters && type->uses_spares(parameters))
            return true;
    }
    return false;
}

void spares_run(Job *job, void *context)
{
    g_auto(GStrv) names = g_strsplit(job_name(job), "/", 2);
    g_autoptr(Ledger) ledger = tenancy_enter(context, job, names[0]);
    if (!ledger || !ledger_type(ledger)->keep_spares)
        return;
    g_auto(Visit) visit = visit_to(context, job, ledger, names[1], NULL);
    if (!visit.at.link)
        return;
    int wanted = ledger_spares_wanted(visit.ledger, visit.at.instance);
    if (wanted < 0)
        return;
    if (!any_plan_uses_spares(visit.ledger))
        wanted = 0;

    bool more = false;
    if (visit_connect(&visit, NULL) &&
        visit.at.link->type->keep_spares(visit.session, wanted, &more, &visit.fault) && more)
        job_again(job, 0);
    if (visit.fault)
        log_warn("cannot keep spares", "instance", job_name(job), "error", visit.fault->message);
}
