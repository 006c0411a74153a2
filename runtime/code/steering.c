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
    UNTIMED_PIECES = 256, /* Of a launch whose cost is not known. */
    LEAST_SAMPLES = 4,    /* Of pieces, before they are taken to show how long the launch will last. */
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
    const struct scl_progress progress = {total_ns - MIN(steering->counted_ns, total_ns), total_ns, expected_ns,
                                          has_ended};
    steering->counted_ns = total_ns;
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

static void plan_reviews(struct scl_steering *steering, uint64_t cost_ns, unsigned thread_count)
{
    uint64_t groups = group_count(steering);
    steering->thread_count = (unsigned)MIN(thread_count, groups);
    steering->piece_groups = 1 + groups / (cost_ns == SCL_COST_UNKNOWN ? UNTIMED_PIECES : cost_ns / PIECE_NS + 1);
    steering->start_ns = scl_clock_now_ns();
    steering->pilot = 0;
    const struct scl_tournament *tournament = steering->tournament;
    steering->review_ns = tournament && tournament->fielded ? tournament->next_bout_ns : steering->start_ns + REVIEW_NS;
    steering->sample_count = steering->sampled_ns = steering->sampled_groups = 0;
}

cl_int scl_steering_start(struct scl_steering *steering, cl_context context, uint64_t cost_ns, unsigned thread_count)
{
    bool specialises = steering->baseline->info->mode.specialises;
    bool is_open = specialises && !(steering->tournament && steering->tournament->is_settled);
    cl_int status = is_open ? make_tournament_ready(steering, context) : CL_SUCCESS;
    steering->counted_ns = 0;
    steering->is_cheap = cost_ns < SCL_PARALLEL_NS;
    if (status == CL_SUCCESS && is_open && !steering->is_cheap)
        count(steering, 0, 0, false);
    const struct scl_tournament *tournament = steering->tournament;
    if (status == CL_SUCCESS && is_open && tournament)
        scl_tournament_await(tournament);

    struct scl_variant *variant = best_variant(steering);
    status = status == CL_SUCCESS ? scl_variant_make_ready(variant, context) : status;
    atomic_store_explicit(&steering->code, variant, memory_order_relaxed);
    /* Reading the clock would add much to a cheap launch, so only a match does. */
    steering->is_steered =
        is_open &&
        (tournament ? tournament->fielded || (!tournament->is_settled && !steering->is_cheap) : !steering->is_cheap);
    if (steering->is_steered)
        plan_reviews(steering, cost_ns, thread_count);
    return status;
}

static void review(struct scl_steering *steering, uint64_t now_ns)
{
    if (!has_code(steering->tournament))
        look_for_tournament(steering);
    bool is_sampled = steering->sample_count >= LEAST_SAMPLES;
    count(steering, (now_ns - steering->start_ns) * steering->thread_count,
          is_sampled ? steering->sampled_ns / steering->sampled_groups * group_count(steering) : 0, false);
}

/* The variant to time, or NULL. Code that needs a proxy thread would be timed with the hand-over. */
static const struct scl_variant *fielded(const struct scl_steering *steering)
{
    const struct scl_variant *variant = steering->tournament ? steering->tournament->fielded : NULL;
    return variant && scl_worker_stack_bytes(variant->loaded.code) <= scl_stack_available_bytes() ? variant : NULL;
}

static void follow(struct scl_steering *steering, const struct scl_variant *variant)
{
    if (variant != steering->code)
        steering->code = variant;
}

static bool become_pilot(struct scl_steering *steering)
{
    uint64_t now_ns = scl_clock_now_ns();
    if (now_ns < steering->review_ns ||
        !atomic_compare_exchange_strong(&steering->pilot, &(pthread_t){0}, pthread_self()))
        return false;
    review(steering, now_ns);
    const struct scl_variant *variant = fielded(steering);
    follow(steering, variant ? variant : best_variant(steering));
    return true;
}

struct scl_piece scl_steering_begin_piece(struct scl_steering *steering, uint64_t most_groups, bool may_pilot)
{
    pthread_t pilot = steering->pilot;
    bool is_pilot = pilot ? pthread_equal(pilot, pthread_self()) : may_pilot && become_pilot(steering);
    struct scl_piece piece = {steering->code, .group_count = MIN(most_groups, steering->piece_groups)};
    if (is_pilot) {
        piece.start_thread_ns = steering->is_cheap ? 0 : scl_clock_thread_ns();
        piece.start_ns = scl_clock_now_ns();
    }
    return piece;
}

void scl_steering_end_piece(struct scl_steering *steering, const struct scl_piece *piece)
{
    if (!piece->start_ns)
        return;
    uint64_t now_ns = scl_clock_now_ns(), spent_ns = now_ns - piece->start_ns;
    if (!steering->is_cheap)
        spent_ns = scl_clock_without_waits_ns(spent_ns, piece->start_thread_ns);
    struct scl_tournament *tournament = steering->tournament;
    const uint64_t *size = steering->facts.range->local_size;
    bool is_in_bout =
        tournament && tournament->fielded &&
        scl_tournament_score(tournament, piece->variant, spent_ns, piece->group_count * size[0] * size[1] * size[2]);
    const struct scl_variant *next = is_in_bout ? fielded(steering) : NULL;
    follow(steering, next ? next : best_variant(steering));
    if (next)
        return;
    steering->sample_count++;
    steering->sampled_ns += spent_ns;
    steering->sampled_groups += piece->group_count;
    steering->review_ns = tournament && tournament->is_settled ? UINT64_MAX : now_ns + REVIEW_NS;
    steering->pilot = 0;
}

void scl_steering_finish(struct scl_steering *steering, uint64_t cost_ns)
{
    if (steering->baseline->info->mode.specialises)
        count(steering, cost_ns, 0, true);
}
