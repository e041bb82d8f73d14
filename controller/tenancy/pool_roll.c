/* Who the members of a pool are, and the writes that change that. */
#include "controller/tenancy/pool.h"

#include "common/json.h"
#include "common/log.h"
#include "controller/runtime/events.h"
#include "controller/runtime/succession.h"

#define FIRST_HOLD (250 * MILLISECOND) /* the cause may be one lost reply */
#define LONGEST_HOLD (30 * SECOND)

static void member_free(void *data)
{
    Member *member = data;
    json_decref(member->summary);
    g_clear_error(&member->standing.trouble);
    g_free(member->cause);
    g_free(member->message);
    g_free(member);
}

static void diagnose(const Pool *pool, Member *member)
{
    const GError *trouble = member->standing.trouble;
    const json_t *stall = json_at(member->summary, "stall");
    const json_t *note = json_object_get(pool->notes, json_text(member->summary, "uid"));
    if (stall) {
        member->cause = g_strdup(json_text(stall, "reason"));
        member->message =
            g_strdup_printf("Its Blueprint, in namespace %s, says: %s",
                            pool->pass->runtime->options.namespace, json_text(stall, "message"));
    } else if (member->stage == STAGE_BUILDING && json_flag(member->summary, "ready") &&
               !json_flag(member->summary, "hasOutputs")) {
        member->cause = g_strdup(reason_name(REASON_ADMIN_SECRET_NOT_FOUND));
        member->message = g_strdup("Its Blueprint has no outputs. Give the template's blueprint "
                                   "those of an admin Secret.");
    } else if (trouble) {
        member->cause = g_strdup(reason_name(trouble->code));
        member->message = g_strdup(trouble->message);
    } else if (note) {
        member->cause = g_strdup(member_is_coming(member) ? "CanaryFailed" : "Refused");
        member->message = g_strdup(json_text(note, "message"));
    }
}

void pool_call_roll(Pool *pool)
{
    g_autoptr(GPtrArray) summaries = members_of(pool->pass->context, pool->service);
    g_ptr_array_set_size(pool->members, 0);
    array_each (json_t, summary, summaries) {
        Member *member = g_new(Member, 1);
        *member = (Member){
            .summary = json_incref(summary),
            .name = json_text(summary, "name"),
            .template = member_template(pool->service, summary),
            .stage = member_stage(summary),
            .standing = ledger_standing(pool->ledger, json_text(summary, "name")),
        };
        diagnose(pool, member);
        g_ptr_array_add(pool->members, member);
    }
}

Pool pool_open(Pass *pass, Ledger *ledger)
{
    /* A member's change is in the cache a moment before the watch thread tells the ledger. */
    ledger_list_members(ledger);
    Pool pool = {
        .pass = pass,
        .ledger = ledger,
        .service = ledger_service(ledger),
        .notes = ledger_pool_notes(ledger),
        .members = g_ptr_array_new_with_free_func(member_free),
        .missing = json_array(),
    };
    pool.occasion = json_pack("[Os?]", json_at(pool.service, "metadata.generation"),
                              object_annotation(pass->object, takeover_request.annotation));
    pool_call_roll(&pool);
    return pool;
}

void pool_clear(Pool *pool)
{
    g_ptr_array_unref(pool->members);
    json_decref(pool->missing);
    json_decref(pool->occasion);
    json_decref(pool->service);
}

void pool_note(Pool *pool, const char *key, const GError *failure)
{
    Micros last = json_int_or(json_object_get(pool->notes, key), "hold", 0);
    json_object_del(pool->notes, key);
    if (!failure)
        return;
    Micros longest = MIN(pool->pass->runtime->options.drift_interval, LONGEST_HOLD);
    Micros hold = MIN(last ? 2 * last : FIRST_HOLD, longest);
    if (reason_is(failure, REASON_VENUE_NOT_FOUND))
        hold = MIN(hold, SECOND); /* asking costs no call */
    json_t *note = json_pack("{si sI sI sO}", "reason", failure->code, "hold", (json_int_t)hold,
                             "until", (json_int_t)clock_now() + hold, "occasion", pool->occasion);
    json_put_text(note, "message", failure->message);
    json_object_set_new(pool->notes, key, note);
    job_again(pool->pass->job, hold);
}

bool pool_may_retry(Pool *pool, const char *key)
{
    const json_t *note = json_object_get(pool->notes, key);
    Micros left = json_int_or(note, "until", 0) - clock_now();
    if (left <= 0 || !json_equal(json_at(note, "occasion"), pool->occasion))
        return true;
    job_again(pool->pass->job, left);
    return false;
}

static void announce(const Pool *pool, const char *name, Stage stage)
{
    static const char *const news[] = {
        [STAGE_BUILDING] = "is being built",
        [STAGE_FOUND] = "was found on its Venue",
        [STAGE_SERVING] = "takes Slices",
        [STAGE_LEAVING] = "is no longer needed, and takes no Slices",
        [STAGE_GONE] = "holds no tenant, and is being deleted",
    };
    const Pass *pass = pool->pass;
    g_autofree char *reason = g_strconcat("Member", stage_name(stage), NULL);
    g_autofree char *message = g_strdup_printf("Member %s %s.", name, news[stage]);
    log_info("pool member", "service", pass->name, "name", name, "stage", stage_name(stage));
    event_emit(pass->runtime->kube, pass->kind, pass->object, EVENT_NORMAL, reason, message);
}

static json_t *write_blueprint(Pool *pool, const json_t *blueprint, bool exists, GError **error)
{
    const Tenancy *tenancy = pool->pass->context;
    const char *name = json_text(blueprint, "metadata.name");
    g_autoptr(GError) failure = NULL;
    json_t *written = (exists ? kube_update : kube_create)(tenancy->runtime->kube, &blueprint_kind,
                                                           blueprint, &failure);
    if (written) {
        store_wrote(tenancy->members, written);
        ledger_list_members(pool->ledger);
    } else if (fault_is(failure, FAULT_REFUSED)) {
        reason_set(error, REASON_INVALID,
                   "Kubernetes refused the Blueprint %s (%s). Correct the template.", name,
                   failure->message);
    } else if (fault_is(failure, FAULT_TAKEN)) {
        reason_set(error, REASON_CONFLICT,
                   "The Blueprint %s exists, and is not marked as this pool's. Remove it.", name);
    } else {
        fault_pass(error, &failure);
    }
    return written;
}

bool pool_enrol(Pool *pool, const json_t *template, int number, bool *found, GError **error)
{
    const Tenancy *tenancy = pool->pass->context;
    const char *namespace = tenancy->runtime->options.namespace;
    g_autofree char *name = member_name(pool->service, json_text(template, "name"), number);
    bool is_claimed = false;
    job_calls_out(pool->pass->job);
    if (!blueprints_find_claim(tenancy->blueprints, json_text(template, "blueprint.venue"),
                               namespace, name, &is_claimed, error))
        return false;
    if (found)
        *found = is_claimed;
    if (found && !is_claimed)
        return true;

    Stage stage = is_claimed ? STAGE_FOUND : STAGE_BUILDING;
    g_autoptr(json_t) blueprint = member_new(pool->service, template, number, stage, namespace);
    g_autoptr(json_t) written = write_blueprint(pool, blueprint, false, error);
    if (written)
        announce(pool, name, stage);
    return written;
}

bool pool_revise(Pool *pool, Member *member, Stage stage, GError **error)
{
    const Runtime *runtime = pool->pass->runtime;
    const char *namespace = runtime->options.namespace;
    if (json_flag(member->summary, "deleting"))
        return true;

    if (!member_is_current(pool->service, member->summary, stage)) {
        g_autoptr(json_t) blueprint =
            kube_get(runtime->kube, &blueprint_kind, namespace, member->name, error);
        if (!blueprint)
            return false;
        /* After the read, so that a paused replica cannot act on what its successor has changed. */
        g_autoptr(json_t) now = member_summary(blueprint);
        if (!lease_held(runtime->lease) || member_stage(now) != member->stage ||
            !same(json_text(now, "uid"), json_text(member->summary, "uid")))
            return fault_set(error, FAULT_STALE, "the member has changed");

        member_revise(blueprint, pool->service, stage);
        g_autoptr(json_t) written = write_blueprint(pool, blueprint, true, error);
        if (!written)
            return false;
        if (stage != member->stage)
            announce(pool, member->name, stage);
    }
    return stage != STAGE_GONE ||
           kube_delete(runtime->kube, &blueprint_kind, namespace, member->name,
                       json_text(member->summary, "uid"), error);
}
