/* Dealing shards to replicas. */
#include "unit.h"

#include "controller/runtime/deal.h"

static const char *const names[] = {"a", "b", "c", "d", "e", "gone"};
#define GONE 5
#define MOST_CARDS 30

static GPtrArray *first_replicas(int count)
{
    GPtrArray *replicas = g_ptr_array_new();
    for (int i = 0; i < count; i++)
        g_ptr_array_add(replicas, (char *)names[i]);
    return replicas;
}

/* A card is its holder's letter, or "-" for none; then "!" if it is recalled, and "?" if it is not
 * wanted. The result has the new holder, "<" for a recall, "x" for a discard, or ".". */
static void assert_dealt(int players, const char *before, const char *after)
{
    g_auto(GStrv) words = g_strsplit(before, " ", 0);
    Card cards[MOST_CARDS];
    size_t count = g_strv_length(words);
    for (size_t i = 0; i < count; i++)
        cards[i] = (Card){.holder = *words[i] == '-' ? NULL : names[*words[i] - 'a'],
                          .is_wanted = !strchr(words[i], '?'),
                          .is_recalled = strchr(words[i], '!')};
    g_autoptr(GPtrArray) replicas = first_replicas(players);
    deal(cards, count, replicas);

    char steps[MOST_CARDS + 1] = "";
    for (size_t i = 0; i < count; i++)
        steps[i] = (cards[i].step == DEAL_GIVE ? cards[i].holder : &".?<x"[cards[i].step])[0];
    assert_string_equal(steps, after);
}

TEST(each_rule_has_its_case)
{
    assert_dealt(0, "- a", "..");
    assert_dealt(2, "- - -", "aba");
    assert_dealt(2, "a a b", "...");
    assert_dealt(2, "a a a a", "..<<");
    assert_dealt(2, "a a a! a!", "....");
    assert_dealt(2, "a c c!", ".ba");
    assert_dealt(2, "a? a!? -? c?", "<.xx");
}

static bool play_round(Card *cards, int count, const GPtrArray *replicas, int *recalls)
{
    bool changed = false;
    deal(cards, count, replicas);
    for (Card *card = cards; card < cards + count; card++) {
        changed |= card->step != DEAL_LEAVE || card->is_recalled;
        *recalls += card->step == DEAL_RECALL;
        card->is_recalled = card->step == DEAL_RECALL || (card->is_recalled && !card->step);
        card->step = DEAL_LEAVE;
        if (card->is_recalled && g_random_boolean())
            *card = (Card){.is_wanted = true};
    }
    return changed;
}

TEST(any_start_ends_even_and_no_more_moves_than_must)
{
    g_random_set_seed(8);
    for (int trial = 0; trial < 2000; trial++) {
        int players = g_random_int_range(1, GONE + 1), count = g_random_int_range(0, MOST_CARDS);
        g_autoptr(GPtrArray) replicas = first_replicas(players);
        Card cards[MOST_CARDS];
        int had[GONE + 1] = {0}, has[GONE + 1] = {0}, recalls = 0;
        for (int i = 0; i < count; i++) {
            int holder = g_random_int_range(0, trial % (GONE + 1) + 1);
            cards[i] = (Card){.is_wanted = true, .holder = names[holder]};
            had[holder]++;
        }
        for (int round = 0; play_round(cards, count, replicas, &recalls); round++)
            assert_in_range(round, 0, 100);

        for (int i = 0; i < count; i++)
            has[*cards[i].holder - 'a']++;
        int least = count / players, may_have_more = count % players, fewest_recalls = 0;
        for (int i = 0; i < players; i++) {
            assert_in_range(has[i], least, least + 1);
            if (had[i] > least)
                fewest_recalls += had[i] - least - (may_have_more-- > 0);
        }
        assert_int_equal(recalls, fewest_recalls);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_has_its_case),
        cmocka_unit_test(any_start_ends_even_and_no_more_moves_than_must),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
