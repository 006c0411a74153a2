/* Tournaments, their matches and their budget, with made-up times. */
#include "runtime/code/tournament.h"

#include "tests/testing.h"

#include <limits.h>

enum { SEEDS = 200, PIECE_NS = 40000, MS = 1000000 };

struct workload {
    unsigned rival_percent;
    unsigned scatter_percent; /* Of each piece's cost. */
    unsigned stall_one_in;    /* So many pieces have one that loses 3 ms. */
    unsigned period;          /* If not 0, the first half of so many pieces costs ten times as much for a work-item. */
    uint64_t piece_ns;        /* The champion's, on average. */
    uint64_t cold_ns;         /* The rival's first piece takes this much longer. */
    bool varies_size;
};

static uint64_t draw(uint64_t *state, uint64_t limit)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (*state >> 33) % limit;
}

static enum scl_verdict play(struct workload work, uint64_t seed, struct scl_match *match)
{
    *match = (struct scl_match){0};
    for (uint64_t piece = seed;; piece++) {
        uint64_t items = work.varies_size ? 1000 >> draw(&seed, 6) : 1000;
        uint64_t ns = work.piece_ns * items / 1000;
        ns = ns * (100 - work.scatter_percent + draw(&seed, 2 * work.scatter_percent + 1)) / 100;
        ns *= work.period && piece % work.period < work.period / 2 ? 10 : 1;
        if (scl_match_side(match) == SCL_SIDE_RIVAL)
            ns = ns * work.rival_percent / 100 + (match->spent_ns[SCL_SIDE_RIVAL] ? 0 : work.cold_ns);
        ns += work.stall_one_in && !draw(&seed, work.stall_one_in) ? 3 * MS : 0;
        if (scl_match_add(match, ns, items) && scl_match_verdict(match) != SCL_VERDICT_OPEN)
            return scl_match_verdict(match);
    }
}

static unsigned count_wins(struct workload work)
{
    unsigned wins = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        wins += play(work, seed, &(struct scl_match){0}) == SCL_VERDICT_RIVAL;
    return wins;
}

static const struct workload kinds[] = {
    {.piece_ns = PIECE_NS},
    {.piece_ns = 80, .scatter_percent = 20},
    {.piece_ns = 30 * MS, .scatter_percent = 10},
    {.piece_ns = PIECE_NS, .scatter_percent = 60},
    {.piece_ns = PIECE_NS, .scatter_percent = 5, .stall_one_in = 100},
    {.piece_ns = PIECE_NS, .scatter_percent = 5, .cold_ns = 2 * MS},
    {.piece_ns = PIECE_NS, .scatter_percent = 5, .varies_size = true},
    {.piece_ns = PIECE_NS, .scatter_percent = 5, .period = 200},
};

static void assert_wins(unsigned rival_percent, unsigned least, unsigned most)
{
    for (size_t i = 0; i < SCL_COUNT(kinds); i++) {
        struct workload work = kinds[i];
        work.rival_percent = rival_percent;
        unsigned wins = count_wins(work);
        if (wins < least || wins > most)
            fail_msg("at %u%% of the time, workload %zu has %u wins", rival_percent, i, wins);
    }
}

static void a_faster_rival_wins_through_noise(void **state)
{
    (void)state;
    assert_wins(70, SEEDS * 97 / 100, SEEDS);
}

static void noise_seldom_unseats_the_champion(void **state)
{
    (void)state;
    assert_wins(100, 0, SEEDS * 4 / 100);
    assert_wins(115, 0, 0);
}

static void a_clear_gain_must_reach_three_percent(void **state)
{
    (void)state;
    assert_int_equal(count_wins((struct workload){99, .piece_ns = PIECE_NS}), 0);
    assert_int_equal(count_wins((struct workload){95, .piece_ns = PIECE_NS}), SEEDS);
}

static void a_far_slower_rival_does_little_work(void **state)
{
    (void)state;
    struct scl_match match;
    assert_int_equal(play((struct workload){1000, .piece_ns = PIECE_NS}, 0, &match), SCL_VERDICT_CHAMPION);
    assert_in_range(match.spent_ns[SCL_SIDE_RIVAL], 1, 2 * MS);
    assert_in_range(scl_match_percent(&match), 990, 1010);
    assert_int_equal(play((struct workload){1000, .piece_ns = 30 * MS}, 0, &match), SCL_VERDICT_CHAMPION);
    assert_int_equal(match.bout_count, 1);
}

static bool affords(uint64_t earlier_ms, uint64_t earlier_charged_ms, uint64_t own_ms, uint64_t own_charged_ms)
{
    return scl_tournament_can_afford((struct scl_budget){earlier_ms * MS, earlier_charged_ms * MS},
                                     (struct scl_budget){own_ms * MS, own_charged_ms * MS}, 40ULL * MS);
}

static void rivals_take_a_bounded_share_of_the_time(void **state)
{
    (void)state;
    assert_false(affords(0, 0, 90, 0));
    assert_true(affords(0, 0, 100, 0));
    assert_false(affords(0, 0, 150, 40));
    assert_true(affords(0, 0, 600, 240));
    assert_false(affords(0, 0, 2000, 280));
    assert_true(affords(0, 0, 2600, 280));
    /* Short processes add up. */
    assert_true(affords(310, 0, 10, 0));
    assert_false(affords(320, 40, 10, 0));
}

static struct scl_module module = {.lock = PTHREAD_MUTEX_INITIALIZER};
static struct scl_kernel_info info = {&module, "k", .mode.times_rivals = true};

/* A variant's choices are its time, in percent of the first champion's. Returns how many pieces were timed. */
static unsigned hold(struct scl_tournament *tournament, unsigned most_pieces)
{
    unsigned count = 0;
    while (count < most_pieces && !tournament->is_settled) {
        scl_tournament_advance(tournament);
        const struct scl_variant *variant = tournament->fielded;
        if (variant)
            scl_tournament_score(tournament, variant, PIECE_NS / 100ULL * (variant->key.choices ?: 100), 1000);
        count += variant != NULL;
    }
    return count;
}

static void the_fastest_rival_ends_as_champion_even_in_another_process(void **state)
{
    (void)state;
    const struct scl_rivals rivals = {
        5, {{.choices = 80}, {.choices = 300}, {.choices = 1}, {.choices = 50}, {.choices = 70}}};
    struct scl_standings standings = {0};
    struct scl_tournament *whole = scl_tournament_create(&info, &standings);
    whole->first->rivals = rivals;
    static const struct scl_code code = {0};
    whole->first->is_ready = true;
    whole->first->loaded.code = &code;
    for (uint32_t i = 0; i < rivals.count; i++) {
        struct scl_variant *rival =
            scl_variant_get(&info, &(struct scl_variant_key){.choices = rivals.list[i].choices});
        rival->is_abandoned = rival->key.choices == 1;
        rival->loaded.code = &code;
        rival->is_ready = !rival->is_abandoned;
    }
    unsigned whole_count = hold(whole, UINT_MAX), count = 0;
    assert_int_equal(whole->champion->key.choices, 50);
    free(whole);

    for (bool is_settled = false; !is_settled;) {
        struct scl_tournament *part = scl_tournament_create(&info, &standings);
        count += hold(part, 60);
        standings = scl_tournament_report(part);
        is_settled = part->is_settled;
        free(part);
        assert_in_range(count, 1, 2 * whole_count);
    }
    assert_int_equal(standings.winner, 4);
}

static void waits_for_lost_code_cost_no_more_than_the_launches(void **state)
{
    (void)state;
    for (uint64_t each_ns = 1000000; each_ns <= 1000000000; each_ns *= 10) {
        struct scl_standings standings = {.serves_large_launches = true, .attempt_count = 1, .budget.run_ns = each_ns};
        assert_int_equal(scl_tournament_patience_ns(&standings), 250000000);
        uint64_t waited_ns = 0;
        while (standings.attempt_count++ < 1000) {
            standings.budget.run_ns += each_ns;
            waited_ns += scl_tournament_patience_ns(&standings);
            assert_true(waited_ns <= standings.budget.run_ns);
        }
        assert_true(waited_ns > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_faster_rival_wins_through_noise),
        cmocka_unit_test(noise_seldom_unseats_the_champion),
        cmocka_unit_test(a_clear_gain_must_reach_three_percent),
        cmocka_unit_test(a_far_slower_rival_does_little_work),
        cmocka_unit_test(the_fastest_rival_ends_as_champion_even_in_another_process),
        cmocka_unit_test(rivals_take_a_bounded_share_of_the_time),
        cmocka_unit_test(waits_for_lost_code_cost_no_more_than_the_launches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
