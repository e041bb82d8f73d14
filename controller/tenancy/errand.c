#include "controller/tenancy/errand.h"

#include "common/json.h"

const RequestKind purge_request = {"purge", "lastHandledPurge"};
const RequestKind release_request = {"release", "lastHandledRelease"};
const RequestKind import_request = {"import", "lastHandledImport"};

typedef struct {
    const RequestKind *request;
    bool (*run)(const Errand *errand, GError **error);
    bool needs_tenant;
} ErrandKind;

static const ErrandKind kinds[] = {
    {&purge_request, errand_purge, true},
    {&release_request, errand_release, true},
    {&import_request, errand_import, false},
    {&takeover_request, errand_take_over, false},
    {0},
};

bool errand_visit(const Errand *errand, const char *instance, Visit *visit, GError **error)
{
    const Pass *pass = errand->pass;
    *visit = visit_to(pass->context, pass->job, errand->ledger, instance, errand->tenant);
    visit->jumps_queue = true;
    if (!visit->at.link && visit->at.trouble == REASON_PENDING)
        return reason_pending(error);
    if (!visit->at.link)
        return reason_set(error, REASON_INSTANCE_UNREACHABLE,
                          "Instance %s cannot be worked on (%s). Mend that, and ask again.",
                          instance, reason_name(visit->at.trouble));
    return visit_begin(visit, error) &&
           (visit->mark.parsed ||
            reason_set(error, REASON_CONFLICT,
                       "%s on instance %s has no mark that Tranche can read, so it is left alone.",
                       visit->name, instance));
}

static bool has_begun(const Errand *errand)
{
    return same(json_text(json_at(errand->pass->status, "begun"), errand->annotation),
                errand->value);
}

bool errand_note_start(const Errand *errand, GError **error)
{
    if (has_begun(errand))
        return true;
    json_put_text(json_child(errand->pass->status, "begun"), errand->annotation, errand->value);
    return pass_save_status(errand->pass, NULL, error);
}

bool errand_has_finished(const Errand *errand)
{
    Location at = {0};
    ledger_locate(errand->ledger, errand->tenant, NULL, true, &at);
    bool is_blind = at.blind;
    location_clear(&at);
    return has_begun(errand) && !is_blind;
}

/* Lends what is remembered of this request. */
static json_t *notes_of(Ledger *ledger, const ErrandKind *kind, const char *value)
{
    json_t *notes = json_child(ledger_errand_notes(ledger), kind->request->annotation);
    if (!same(json_text(notes, "value"), value)) {
        json_object_clear(notes);
        json_put_text(notes, "value", value);
    }
    return notes;
}

static bool run(Pass *pass, Ledger *ledger, const ErrandKind *kind, const char *value,
                GError **error)
{
    g_auto(GStrv) parts = g_strsplit(value, "/", 0);
    guint count = g_strv_length(parts);
    if (!same(parts[0], pass->uid))
        return reason_set(error, REASON_INVALID,
                          "It was asked of another SharedService: it does not start with this "
                          "one's UID. Ask again with tranche %s.",
                          kind->request->annotation);
    if (count != 4 && (count != 2 || kind->needs_tenant))
        return reason_set(error, REASON_INVALID, "It is not like UID/NONCE/NAMESPACE/NAME.");

    g_autoptr(json_t) service = ledger_service(ledger);
    g_autofree char *tenant =
        count == 4 ? tenant_name(ledger_type(ledger), service, parts[2], parts[3]) : NULL;
    const Errand errand = {
        pass, ledger, kind->request->annotation, value, parts[2], tenant ? parts[3] : NULL, tenant};
    if (!kind->needs_tenant)
        return kind->run(&errand, error);

    /* The echo may have to wait for a later pass, by which the name may be another tenant's. */
    json_t *notes = notes_of(ledger, kind, value);
    if (!json_flag(notes, "done") && !kind->run(&errand, error))
        return false;
    json_object_set_new(notes, "done", json_true());
    return true;
}

bool errand_may_outlast(Reason trouble)
{
    return trouble == REASON_INSTANCE_UNREACHABLE || trouble == REASON_RETRYING ||
           trouble == REASON_SERVER_REFUSED;
}

static bool may_pass(json_t *notes, const GError *failure)
{
    if (failure->domain != REASON || reason_is(failure, REASON_PENDING))
        return true;
    if (!errand_may_outlast(failure->code))
        return false;
    Micros since = json_int_or(notes, "failing", clock_now());
    json_object_set_new(notes, "failing", json_integer(since));
    return clock_now() < since + SERVER_PATIENCE;
}

static void answer(Pass *pass, const ErrandKind *kind, const GError *refusal)
{
    json_t *begun = json_incref(json_child(pass->status, "begun"));
    json_object_del(begun, kind->request->annotation);
    json_put_filled(pass->status, "begun", begun);
    pass_answer(pass, kind->request, refusal);
}

void errands_run(Pass *pass, Ledger *ledger)
{
    for (const ErrandKind *kind = kinds; kind->run; kind++) {
        /* A copy, since saving status replaces the object. */
        g_autofree char *value = g_strdup(pass_request(pass, kind->request));
        if (!value)
            continue;

        g_autoptr(GError) failure = NULL;
        if (!run(pass, ledger, kind, value, &failure) &&
            may_pass(notes_of(ledger, kind, value), failure)) {
            /* It may wait at a lane, and then the job may enter no other. */
            job_again(pass->job, 200 * MILLISECOND);
            return;
        }
        answer(pass, kind, failure);
    }
}
