#include "controller/runtime/deal.h"

typedef struct {
    const char *replica;
    GSList *held; /* the cards that could be recalled */
    int load;
} Hand;

static Hand *hand_of(Hand *hands, size_t count, const char *replica)
{
    for (size_t i = 0; i < count; i++)
        if (same(hands[i].replica, replica))
            return &hands[i];
    return NULL;
}

/* The lightest for 1, and the heaviest for -1. */
static Hand *extreme(Hand *hands, size_t count, int sign)
{
    Hand *best = hands;
    for (size_t i = 1; i < count; i++)
        if (sign * hands[i].load < sign * best->load)
            best = &hands[i];
    return best;
}

void deal(Card *cards, size_t count, const GPtrArray *replicas)
{
    const size_t players = replicas->len;
    if (!players)
        return;
    g_autofree Hand *hands = g_new0(Hand, players);
    for (size_t i = 0; i < players; i++)
        hands[i].replica = replicas->pdata[i];

    int on_their_way = 0;
    for (Card *card = cards; card < cards + count; card++) {
        Hand *hand = hand_of(hands, players, card->holder);
        if (!hand) {
            card->step = card->is_wanted ? DEAL_GIVE : DEAL_DISCARD;
        } else if (card->is_recalled) {
            on_their_way += card->is_wanted;
        } else if (!card->is_wanted) {
            card->step = DEAL_RECALL;
        } else {
            hand->held = g_slist_prepend(hand->held, card);
            hand->load++;
        }
    }

    for (Card *card = cards; card < cards + count; card++)
        if (card->step == DEAL_GIVE) {
            Hand *lightest = extreme(hands, players, 1);
            card->holder = lightest->replica;
            lightest->load++;
        }
    while (on_their_way-- > 0)
        extreme(hands, players, 1)->load++;

    /* A hand that was just added to is among the lightest, so the heaviest has cards of its own. */
    Hand *from, *to;
    while ((from = extreme(hands, players, -1))->load - (to = extreme(hands, players, 1))->load >
           1) {
        ((Card *)from->held->data)->step = DEAL_RECALL;
        from->held = g_slist_delete_link(from->held, from->held);
        from->load--;
        to->load++;
    }
    for (size_t i = 0; i < players; i++)
        g_slist_free(hands[i].held);
}
