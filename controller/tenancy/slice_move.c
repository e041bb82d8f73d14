/* Decides whether a Slice is to move, finds it a place, and says how far it has got. */
#include "controller/tenancy/slice.h"

#include "common/json.h"
#include "controller/tenancy/haul.h"

#define STAYS " The Slice stays as it is, on plan \"%s\": %s"

static void show_phase(Pass *pass, const char *phase)
{
    json_put_text(json_child(pass->status, "move"), "phase", phase);
}

void move_show(Pass *pass, const Transit *transit)
{
    static const char *const names[] = {
        [TRANSIT_IDLE] = "Waiting",
        [TRANSIT_WAITING] = "Waiting",
        [TRANSIT_CHECKING] = "Checking",
        [TRANSIT_COPYING] = "Copying",
    };
    /* A try that may fail as the last one did is no news. */
    if (transit->trouble && transit->phase != TRANSIT_COPYING) {
        show_phase(pass, "Blocked");
        return;
    }
    json_t *move = json_child(pass->status, "move");
    show_phase(pass, names[transit->phase]);
    json_put_text(move, "to", json_text(transit->order, "to"));
    if (transit->phase == TRANSIT_COPYING) {
        json_object_set_new(move, "copiedBytes", json_integer(transit->copied));
        json_object_set_new(move, "totalBytes", json_integer(transit->total));
    }
}

json_t *move_order(const Pass *pass, const char *from, const char *to, const Mark *mark)
{
    const Share *share = pass->state;
    g_autofree char *inputs = slice_inputs(pass), *text = mark_format(mark);
    return json_pack("{ss ss sO ss ss ss ss sO*}", "service", ledger_name(share->visit.ledger),
                     "tenant", share->visit.name, "generation",
                     json_at(pass->object, "metadata.generation"), "inputs", inputs, "from", from,
                     "to", to, "mark", text, "planParameters",
                     json_at(share_plan(share, mark->plan), "parameters"));
}

void move_place_order(Pass *pass, json_t *order)
{
    Tenancy *tenancy = pass->context;
    const char *key = job_name(pass->job);
    if (transits_order(tenancy->transits, key, order))
        queue_add(tenancy->runtime->queue, &tenancy->haul, key, PRIORITY_URGENT);
}

bool move_is_paused(Pass *pass, const Transit *transit)
{
    Micros remaining = transit->retry_at - clock_now();
    if (remaining > 0)
        job_again(pass->job, remaining);
    return remaining > 0;
}

void move_call_off(Tenancy *tenancy, Ledger *ledger, const char *slice, const char *tenant)
{
    g_autofree char *ticket = move_ticket(tenant);
    transits_call_off(tenancy->transits, slice);
    ledger_withdraw(ledger, ticket, false);
}

bool move_hold(Pass *pass, GError **error)
{
    Visit *visit = &((Share *)pass->state)->visit;
    Transits *transits = visit->tenancy->transits;
    g_auto(Transit) transit = transits_get(transits, job_name(pass->job), NULL);

    if (transit.phase == TRANSIT_COPYING && !json_at(transit.order, "source")) {
        move_show(pass, &transit);
        return reason_set(error, REASON_MOVING,
                          "Its data is being copied to instance %s. Its logins are shut out until "
                          "their Secrets have the new address.",
                          json_text(transit.order, "to"));
    }
    if (!mark_is_shut_for_move(&visit->mark))
        return true;

    /* An earlier leader's. It is undone before the spec is judged, which may be wrong by now. */
    if (!transit.phase && !transit.retry_at) {
        g_autofree char *inputs = slice_inputs(pass);
        transits_end(transits, job_name(pass->job), &(Failure){inputs, .was_outage = true});
    }
    return visit_begin(visit, error) && move_undo(visit, error);
}

/* With the generation, so that an annotation that is left over approves no later move. */
static char *move_id(const Pass *pass, const json_t *plan)
{
    const Share *share = pass->state;
    g_autoptr(json_t) terms =
        json_pack("[OO?O?]", json_at(pass->object, "metadata.generation"),
                  json_at(plan, "instanceSelector"), json_at(plan, "dedicated"));
    g_autofree char *text = json_to_text(terms);
    return secret_digest(8, pass->uid, share->visit.at.instance, text, NULL);
}

/* Whether the move that its spec asks for may begin. If not, the message says why. */
static bool is_approved(Pass *pass)
{
    const SliceState *slice = pass->state;
    const Service *type = ledger_type(slice->share.visit.ledger);
    const json_t *plan =
        share_plan(&slice->share, json_text_or(pass->object, "spec.plan", "default"));
    if (!slice->misfit)
        return false;
    if (!slice->parameters_after || !plan) {
        g_string_append_printf(pass->message, STAYS ".", slice->wanted.plan, slice->misfit);
        return false;
    }
    if (!type->copy) {
        g_string_append_printf(pass->message, STAYS ", and a %s Slice cannot move.",
                               slice->wanted.plan, slice->misfit, type->type);
        return false;
    }

    g_autofree char *id = move_id(pass, plan);
    json_put_text(json_child(pass->status, "move"), "id", id);
    if (same(object_annotation(pass->object, "approve"), id))
        return true;
    show_phase(pass, "AwaitingApproval");
    g_string_append_printf(pass->message,
                           STAYS ". A move shuts its logins out while the data is copied. To "
                                 "approve one, annotate it with " OUR_PREFIX "approve=%s.",
                           slice->wanted.plan, slice->misfit, id);
    return false;
}

/* What a failed try left has the name, and would turn the next one away from its instance. */
static bool awaits_sweep(Pass *pass)
{
    const Visit *visit = &((const Share *)pass->state)->visit;
    g_autoptr(GPtrArray) holders = ledger_holders(visit->ledger, visit->name, TENANT_ARRIVING);
    array_each (char, holder, holders) {
        Location there = {0};
        ledger_look(visit->ledger, holder, NULL, &there);
        bool is_up = there.link;
        location_clear(&there);
        if (is_up) {
            g_string_append_printf(pass->message,
                                   " What a try at a move left on instance %s is to be dropped "
                                   "first. If this lasts, Tranche's log has the cause.",
                                   holder);
            return true;
        }
    }
    return false;
}

static void seek_place(Pass *pass, const Mark *after, bool is_drain)
{
    const SliceState *slice = pass->state;
    const Visit *visit = &slice->share.visit;
    const Needs needs = {
        .plan = after->plan,
        .version = visit->at.link->version,
        .is_move = true,
        .has_quota = same(after->plan, slice->wanted.plan),
    };
    Location there = {0};
    g_autoptr(json_t) passed_over = json_array();
    g_autoptr(GError) refusal = NULL;
    if (ledger_place(visit->ledger, visit->name, pass, &needs, &there, passed_over, &refusal) &&
        there.link) {
        g_autoptr(json_t) order = move_order(pass, visit->at.instance, there.instance, after);
        json_object_set_new(order, "isDrain", json_boolean(is_drain));
        move_place_order(pass, order);
    } else {
        transits_call_off(visit->tenancy->transits, job_name(pass->job));
        json_put_filled(pass->status, "passedOver", json_incref(passed_over));
        g_string_append_printf(pass->message, " It is to move, and waits for a place. %s",
                               refusal ? refusal->message : "No instance is ready for it.");
    }
    location_clear(&there);
}

bool move_consider(Pass *pass, GError **error G_GNUC_UNUSED)
{
    const SliceState *slice = pass->state;
    const Visit *visit = &slice->share.visit;
    const char *key = job_name(pass->job);
    bool is_asked = is_approved(pass);
    bool is_drained = same(json_text(visit->at.spec, "state"), "Draining");
    if (!ledger_type(visit->ledger)->copy || !(is_asked || is_drained)) {
        move_call_off(visit->tenancy, visit->ledger, key, visit->name);
        return true;
    }

    Mark after = slice->wanted;
    if (is_asked) {
        after.plan = json_text_or(pass->object, "spec.plan", "default");
        after.parameters = slice->parameters_after;
    }
    const json_t *plan = share_plan(&slice->share, after.plan);
    after.dedicated = json_flag(plan, "dedicated");

    g_autofree char *inputs = slice_inputs(pass);
    g_auto(Transit) before = transits_get(visit->tenancy->transits, key, inputs);
    if (!plan)
        g_string_append(pass->message, " It is to move, but its plan is no longer offered. Set "
                                       "spec.plan to one that is.");
    else if (before.phase < TRANSIT_CHECKING && !move_is_paused(pass, &before) &&
             !awaits_sweep(pass))
        seek_place(pass, &after, !is_asked);

    g_auto(Transit) transit = transits_get(visit->tenancy->transits, key, NULL);
    move_show(pass, &transit);
    if (transit.trouble)
        g_string_append_printf(pass->message, " Its move is held up. %s", transit.trouble);
    return true;
}
