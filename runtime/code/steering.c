/* Steers a launch from the baseline tier to the optimised one, and through the matches of its tournament. */
#include "runtime/code/steering.h"

#include "runtime/base/clock.h"
#include "runtime/code/background.h"
#include "runtime/host/worker.h"
#include "runtime/process/stack.h"
#include "runtime/schedule/parallel_for.h"

#include <sys/param.h>

enum {
    REVIEW_NS = 500000,
    PIECE_NS = SCL_TURN_NS / 4,
    LONGEST_TURN_NS = 500000000,
    UNTIMED_PIECES = 256, /* Of a launch whose cost is not known. */
    LEAST_SAMPLES = 4,    /* Of pieces, before they are taken to show how long the launch will last. */
};

/* The state of a steered run. It has cache lines of its own, and most launches are spared its size. */
struct scl_helm {
    alignas(64) bool is_cheap; /* Constant, as are the next three. */
    unsigned thread_count;
    uint64_t start_ns, piece_groups;

    /* Only the pilot stores these. */
    _Atomic(const struct scl_variant *) code; /* Ready. */
    _Atomic uint64_t review_ns;               /* When a thread is to become the pilot, by scl_clock_now_ns. */
    _Atomic(pthread_t) pilot;                 /* Or 0. Taken by compare-and-swap. It guards the rest. */

    uint64_t counted_ns;
    uint64_t sample_count, sampled_ns, sampled_groups;
};

static bool has_code(const struct scl_tournament *tournament)
{
    return tournament && tournament->champion->is_ready;
}

static uint64_t group_count(const struct scl_steering *steering)
{
    const uint64_t *count = steering->facts.range->group_count;
    return count[0] * count[1] * count[2];
}

static void look_for_tournament(struct scl_steering *steering)
{
    steering->tournament = scl_tiers_find(steering->baseline, &steering->facts);
    if (!steering->tournament && steering->baseline->info->mode.starts_optimised)
        steering->tournament = scl_tiers_promote(steering->baseline, &steering->facts, false);
}

/* The variant to run outside a match. It may not be ready. */
static struct scl_variant *best_variant(const struct scl_steering *steering)
{
    const struct scl_tournament *tournament = steering->tournament;
    bool is_optimised = has_code(tournament) || (tournament && steering->baseline->info->mode.starts_optimised);
    return is_optimised ? tournament->champion : steering->baseline;
}

bool scl_steering_expect(struct scl_steering *steering)
{
    const struct scl_kernel_info *info = steering->baseline->info;
    const struct scl_variant *initialiser = scl_variant_initialiser(info->module);
    if (info->mode.specialises && (!initialiser || initialiser->is_ready))
        look_for_tournament(steering);
    struct scl_variant *variant = best_variant(steering);
    scl_background_expect(variant);
    return variant->is_ready;
}

static void count(struct scl_steering *steering, uint64_t total_ns, uint64_t expected_ns, bool has_ended)
{
    uint64_t counted_ns = steering->helm ? MIN(steering->helm->counted_ns, total_ns) : 0;
    const struct scl_progress progress = {total_ns - counted_ns, total_ns, expected_ns, has_ended};
    steering->tournament = scl_tiers_count(steering->baseline, steering->tournament, &steering->facts, progress);
}

static cl_int make_tournament_ready(struct scl_steering *steering, cl_context context)
{
    const struct scl_kernel_info *info = steering->baseline->info;
    struct scl_variant *initialiser = scl_variant_initialiser(info->module);
    cl_int status = initialiser ? scl_variant_make_ready(initialiser, context) : CL_SUCCESS;
    if (status == CL_SUCCESS && !has_code(steering->tournament))
        look_for_tournament(steering);
    if (status != CL_SUCCESS || !steering->tournament)
        return status;
    if (info->mode.starts_optimised)
        status = scl_variant_make_ready(steering->tournament->champion, context);
    if (status == CL_SUCCESS && info->mode.starts_optimised && info->mode.rival)
        status = scl_tournament_force(steering->tournament, context);
    return status;
}

/* Without memory, the run keeps the code that it starts with. */
static void create_helm(struct scl_steering *steering, uint64_t cost_ns, unsigned thread_count)
{
    steering->helm = aligned_alloc(alignof(struct scl_helm), sizeof(struct scl_helm));
    if (!steering->helm)
        return;
    const struct scl_tournament *tournament = steering->tournament;
    uint64_t groups = group_count(steering), now_ns = scl_clock_now_ns();
    *steering->helm = (struct scl_helm){
        .is_cheap = cost_ns < SCL_PARALLEL_NS,
        .thread_count = (unsigned)MIN(thread_count, groups),
        .start_ns = now_ns,
        .piece_groups = 1 + groups / (cost_ns == SCL_COST_UNKNOWN ? UNTIMED_PIECES : cost_ns / PIECE_NS + 1),
        .code = steering->code,
        .review_ns = tournament && tournament->fielded ? tournament->next_bout_ns : now_ns + REVIEW_NS,
    };
}

/* Code that keeps the other threads out gains only once its data has settled in one core's cache, which takes longer
 * than a piece. So each turn of its match is a whole run, unless a bad one would last too long. */
static bool time_whole_run(struct scl_steering *steering, uint64_t cost_ns)
{
    const struct scl_tournament *tournament = steering->tournament;
    const struct scl_variant *variant = tournament ? tournament->fielded : NULL;
    if (!variant || !tournament->is_exclusion_at_stake || cost_ns > LONGEST_TURN_NS)
        return false;
    steering->code = variant;
    steering->turn_start_ns = scl_clock_now_ns();
    return true;
}

cl_int scl_steering_start(struct scl_steering *steering, cl_context context, uint64_t cost_ns, unsigned thread_count)
{
    if (steering->tournament && steering->tournament->is_settled) {
        steering->code = steering->tournament->champion;
        return CL_SUCCESS;
    }
    bool specialises = steering->baseline->info->mode.specialises;
    cl_int status = specialises ? make_tournament_ready(steering, context) : CL_SUCCESS;
    if (status != CL_SUCCESS)
        return status;
    /* Reading the clock would add much to a cheap launch, so only a match does. */
    bool is_reviewed = specialises && cost_ns >= SCL_PARALLEL_NS;
    if (is_reviewed)
        count(steering, 0, 0, false);
    const struct scl_tournament *tournament = steering->tournament;
    if (tournament)
        scl_tournament_await(tournament);
    struct scl_variant *variant = best_variant(steering);
    status = scl_variant_make_ready(variant, context);
    steering->code = variant;
    if (status == CL_SUCCESS && time_whole_run(steering, cost_ns))
        return status;
    if (status == CL_SUCCESS && (is_reviewed || (tournament && tournament->fielded)))
        create_helm(steering, cost_ns, thread_count);
    return status;
}

static void review(struct scl_steering *steering, uint64_t now_ns)
{
    struct scl_helm *helm = steering->helm;
    if (!has_code(steering->tournament))
        look_for_tournament(steering);
    uint64_t total_ns = (now_ns - helm->start_ns) * helm->thread_count;
    bool is_sampled = helm->sample_count >= LEAST_SAMPLES;
    count(steering, total_ns, is_sampled ? helm->sampled_ns / helm->sampled_groups * group_count(steering) : 0, false);
    helm->counted_ns = total_ns;
}

/* The variant to time, or NULL. Code that needs a proxy thread would be timed with the hand-over. */
static const struct scl_variant *fielded(const struct scl_steering *steering)
{
    const struct scl_variant *variant = steering->tournament ? steering->tournament->fielded : NULL;
    return variant && scl_worker_stack_bytes(variant->loaded.code) <= scl_stack_available_bytes() ? variant : NULL;
}

static void follow(struct scl_helm *helm, const struct scl_variant *variant)
{
    if (variant != helm->code)
        helm->code = variant;
}

static bool become_pilot(struct scl_steering *steering)
{
    struct scl_helm *helm = steering->helm;
    uint64_t now_ns = scl_clock_now_ns();
    if (now_ns < helm->review_ns || !atomic_compare_exchange_strong(&helm->pilot, &(pthread_t){0}, pthread_self()))
        return false;
    review(steering, now_ns);
    const struct scl_variant *variant = fielded(steering);
    follow(helm, variant ? variant : best_variant(steering));
    return true;
}

struct scl_piece scl_steering_begin_piece(struct scl_steering *steering, uint64_t most_groups, bool may_pilot)
{
    const struct scl_helm *helm = steering->helm;
    pthread_t pilot = helm->pilot;
    bool is_pilot = pilot ? pthread_equal(pilot, pthread_self()) : may_pilot && become_pilot(steering);
    struct scl_piece piece = {helm->code, .group_count = MIN(most_groups, helm->piece_groups)};
    if (is_pilot) {
        piece.start_thread_ns = helm->is_cheap ? 0 : scl_clock_thread_ns();
        piece.start_ns = scl_clock_now_ns();
    }
    return piece;
}

void scl_steering_end_piece(struct scl_steering *steering, const struct scl_piece *piece)
{
    if (!piece->start_ns)
        return;
    struct scl_helm *helm = steering->helm;
    uint64_t now_ns = scl_clock_now_ns(), spent_ns = now_ns - piece->start_ns;
    if (!helm->is_cheap)
        spent_ns = scl_clock_without_waits_ns(spent_ns, piece->start_thread_ns);
    /* Code that keeps the other threads out costs their time too. */
    bool is_exclusive = piece->variant->loaded.code->prefers_exclusion && !helm->is_cheap;
    uint64_t scored_ns = is_exclusive ? spent_ns * helm->thread_count : spent_ns;
    struct scl_tournament *tournament = steering->tournament;
    const uint64_t *size = steering->facts.range->local_size;
    bool is_in_bout =
        tournament && tournament->fielded &&
        scl_tournament_score(tournament, piece->variant, scored_ns, piece->group_count * size[0] * size[1] * size[2]);
    const struct scl_variant *next = is_in_bout ? fielded(steering) : NULL;
    follow(helm, next ? next : best_variant(steering));
    if (next)
        return;
    helm->sample_count++;
    helm->sampled_ns += spent_ns;
    helm->sampled_groups += piece->group_count;
    helm->review_ns = tournament && tournament->is_settled ? UINT64_MAX : now_ns + REVIEW_NS;
    helm->pilot = 0;
}

void scl_steering_finish(struct scl_steering *steering, uint64_t cost_ns)
{
    if (steering->turn_start_ns && cost_ns != SCL_COST_UNKNOWN) {
        const uint64_t *size = steering->facts.range->global_size;
        scl_tournament_score(steering->tournament, steering->code, scl_clock_now_ns() - steering->turn_start_ns,
                             size[0] * size[1] * size[2]);
    }
    steering->turn_start_ns = 0;
    if (steering->code && cost_ns != SCL_COST_UNKNOWN && steering->baseline->info->mode.specialises)
        count(steering, cost_ns, 0, true);
    if (steering->helm)
        free(steering->helm);
    steering->code = NULL;
    steering->helm = NULL;
}
