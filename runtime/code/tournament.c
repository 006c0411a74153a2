/* Has an optimised variant and its rivals compiled within a budget, and keeps the fastest. */
#include "runtime/code/tournament.h"

#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/code/background.h"

#include <sys/param.h>

enum { ROUT_PERCENT = 75 };

/* Compiling rivals takes at most one part in LASTING_SHARE of the launches' time, summed over processes. A process that
 * keeps running the kernel may spend one part in EARLY_SHARE of the first EARLY_NS, to gain from the winner itself. */
enum { LASTING_SHARE = 8, EARLY_SHARE = 2, SUSTAINED_NS = 100000000, EARLY_NS = 600000000 };

enum {
    LEAST_COMPILE_NS = 20000000, /* A quicker variant may have come from the cache. */
    PAUSE_NS = 400000,           /* Between bouts, so that they fall on different threads and parts of the range. */
    MOST_RIVAL_ATTEMPTS = 3,
    LEAST_PATIENCE_NS = 250000000, /* A shorter wait would seldom be enough. */
    MOST_PATIENCE_NS = 2000000000,
    POLL_NS = 500000,
};

bool scl_tournament_can_afford(struct scl_budget earlier, struct scl_budget own, uint64_t compile_ns)
{
    uint64_t charged_ns = own.charged_ns + compile_ns;
    return (own.run_ns >= SUSTAINED_NS && charged_ns <= MIN(own.run_ns, EARLY_NS) / EARLY_SHARE) ||
           earlier.charged_ns + charged_ns <= (earlier.run_ns + own.run_ns) / LASTING_SHARE;
}

/* `number` is as scl_standings.winner. Returns NULL without memory. */
static struct scl_variant *get_variant(struct scl_kernel_info *info, const struct scl_standings *standings,
                                       uint32_t number)
{
    struct scl_variant_key key = standings->key;
    if (number) {
        key.gang = standings->rivals.list[number - 1].gang;
        key.choices = standings->rivals.list[number - 1].choices;
    }
    return scl_variant_get(info, &key);
}

struct scl_tournament *scl_tournament_create(struct scl_kernel_info *info, const struct scl_standings *standings)
{
    struct scl_variant *first = get_variant(info, standings, 0);
    struct scl_variant *champion = get_variant(info, standings, standings->winner);
    struct scl_tournament *tournament = first && champion ? malloc(sizeof *tournament) : NULL;
    if (tournament)
        *tournament = (struct scl_tournament){
            .first = first, .champion = champion, .lock = PTHREAD_MUTEX_INITIALIZER, .standings = *standings};
    return tournament;
}

static void request(struct scl_tournament *tournament, struct scl_variant *variant, enum scl_urgency urgency)
{
    if (scl_background_request(variant, urgency)) {
        tournament->standings.attempt_count++;
        tournament->has_news = true;
    }
}

/* A wait is lost if the code takes longer still. So those after the first are ever rarer, and cost no more in all than
 * the launches have. Small launches first try a compilation that starts with the process. */
uint64_t scl_tournament_patience_ns(const struct scl_standings *standings)
{
    if (standings->attempt_count == (standings->serves_large_launches ? 1 : 2))
        return LEAST_PATIENCE_NS;
    uint64_t patience_ns = standings->budget.run_ns / 2;
    if (__builtin_popcount(standings->attempt_count) != 1 || patience_ns < LEAST_PATIENCE_NS)
        return 0;
    return patience_ns < MOST_PATIENCE_NS ? patience_ns : MOST_PATIENCE_NS;
}

/* The cache has lost the champion, or has never had it. */
static void start_again(struct scl_tournament *tournament)
{
    struct scl_standings *standings = &tournament->standings;
    if (standings->has_rivals_listed) {
        standings->winner = standings->played_count = standings->attempt_count = 0;
        standings->match = (struct scl_match){0};
        tournament->champion = tournament->first;
        return;
    }
    uint64_t patience_ns = scl_tournament_patience_ns(standings);
    if (patience_ns) {
        request(tournament, tournament->first, SCL_URGENCY_AWAITED);
        tournament->awaited_until_ns = scl_clock_now_ns() + patience_ns;
    }
}

void scl_tournament_recall(struct scl_tournament *tournament, bool is_still_wanted)
{
    const struct scl_standings *standings = &tournament->standings;
    pthread_mutex_lock(&tournament->lock);
    if (tournament->is_recalled) {
        if (scl_variant_recall(tournament->champion))
            tournament->is_settled = standings->has_rivals_listed && standings->played_count == standings->rivals.count;
        else if (is_still_wanted)
            start_again(tournament);
        else
            tournament->is_dropped = true;
        tournament->is_recalled = false;
    }
    pthread_mutex_unlock(&tournament->lock);
}

void scl_tournament_await(const struct scl_tournament *tournament)
{
    const struct scl_variant *first = tournament->first;
    while (tournament->awaited_until_ns && !first->is_ready && !first->is_abandoned &&
           scl_clock_now_ns() < tournament->awaited_until_ns)
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
}

static void list_rivals(struct scl_tournament *tournament)
{
    struct scl_standings *standings = &tournament->standings;
    if (standings->has_rivals_listed)
        return;
    const struct scl_mode *mode = &tournament->first->info->mode;
    struct scl_rivals *rivals = &standings->rivals;
    *rivals = tournament->first->rivals;
    if (!mode->times_rivals && mode->rival && rivals->count)
        *rivals = (struct scl_rivals){1, {rivals->list[(mode->rival - 1) % rivals->count]}};
    else if (!mode->times_rivals)
        rivals->count = 0;
    standings->has_rivals_listed = tournament->has_news = true;
    standings->attempt_count = 0;
    standings->compile_ns = MAX(tournament->first->compile_ns, LEAST_COMPILE_NS);
}

static void end_match(struct scl_tournament *tournament, bool rival_has_won)
{
    struct scl_standings *standings = &tournament->standings;
    standings->played_count++;
    if (rival_has_won) {
        standings->winner = standings->played_count;
        tournament->champion = tournament->challenger;
        /* The rivals after one without lanes are like the plan that it has routed. */
        if (tournament->champion->key.gang.lanes == 1 && standings->match.bout_count &&
            scl_match_percent(&standings->match) < ROUT_PERCENT)
            standings->played_count = standings->rivals.count;
    }
    standings->attempt_count = 0;
    standings->match = (struct scl_match){0};
    tournament->fielded = tournament->challenger = NULL;
    tournament->has_news = true;
}

static void field(struct scl_tournament *tournament)
{
    bool is_rivals_turn = scl_match_side(&tournament->standings.match) == SCL_SIDE_RIVAL;
    tournament->is_exclusion_at_stake =
        tournament->challenger->loaded.code->prefers_exclusion || tournament->champion->loaded.code->prefers_exclusion;
    tournament->fielded = is_rivals_turn ? tournament->challenger : tournament->champion;
}

/* The charge comes first, since the process may end before the compilation does. */
static void request_challenger(struct scl_tournament *tournament)
{
    const struct scl_standings *standings = &tournament->standings;
    const struct scl_budget own = {tournament->run_ns, tournament->charged_ns};
    if (!scl_tournament_can_afford(standings->budget, own, standings->compile_ns) || !scl_background_has_room())
        return;
    request(tournament, tournament->challenger, SCL_URGENCY_OPTIONAL);
    tournament->charged_ns += tournament->has_estimated_charge ? 0 : standings->compile_ns;
    tournament->has_estimated_charge = true;
}

static void attend_to_challenger(struct scl_tournament *tournament)
{
    const struct scl_standings *standings = &tournament->standings;
    if (!tournament->challenger) {
        tournament->challenger = get_variant(tournament->first->info, standings, standings->played_count + 1);
        if (!tournament->challenger)
            return;
        tournament->has_estimated_charge = false;
        if (standings->attempt_count)
            scl_variant_recall(tournament->challenger);
    }
    const struct scl_variant *challenger = tournament->challenger;
    if (challenger->is_ready) {
        if (tournament->has_estimated_charge)
            tournament->charged_ns += challenger->compile_ns - standings->compile_ns;
        challenger->info->mode.times_rivals ? field(tournament) : end_match(tournament, true);
    } else if (challenger->is_abandoned ||
               (!challenger->is_requested && standings->attempt_count >= MOST_RIVAL_ATTEMPTS)) {
        end_match(tournament, false);
    } else if (!challenger->is_requested) {
        request_challenger(tournament);
    }
}

void scl_tournament_advance(struct scl_tournament *tournament)
{
    const struct scl_standings *standings = &tournament->standings;
    pthread_mutex_lock(&tournament->lock);
    if (!tournament->champion->is_ready) {
        request(tournament, tournament->champion, SCL_URGENCY_OPTIONAL);
    } else if (!tournament->fielded && !tournament->is_settled) {
        list_rivals(tournament);
        if (standings->played_count < standings->rivals.count)
            attend_to_challenger(tournament);
        tournament->is_settled = standings->played_count == standings->rivals.count;
        if (tournament->is_settled)
            scl_log(SCL_LOG_DEBUG, "kernel %s has no rival left", tournament->first->info->name);
    }
    pthread_mutex_unlock(&tournament->lock);
}

cl_int scl_tournament_force(struct scl_tournament *tournament, cl_context context)
{
    const struct scl_standings *standings = &tournament->standings;
    pthread_mutex_lock(&tournament->lock);
    list_rivals(tournament);
    bool is_left = standings->played_count < standings->rivals.count;
    struct scl_variant *rival = is_left ? get_variant(tournament->first->info, standings, 1) : NULL;
    pthread_mutex_unlock(&tournament->lock);
    if (!is_left)
        return CL_SUCCESS;
    cl_int status = rival ? scl_variant_make_ready(rival, context) : CL_OUT_OF_HOST_MEMORY;
    scl_tournament_advance(tournament);
    return status;
}

static void log_verdict(const struct scl_tournament *tournament, bool rival_has_won)
{
    char name[SCL_VARIANT_NAME_BYTES];
    const struct scl_match *match = &tournament->standings.match;
    scl_log(SCL_LOG_INFO, "kernel %s %s, with %u%% of the best time so far in %d bouts",
            scl_variant_name(tournament->challenger, name), rival_has_won ? "wins" : "loses", scl_match_percent(match),
            (int)match->bout_count);
}

bool scl_tournament_score(struct scl_tournament *tournament, const struct scl_variant *variant, uint64_t spent_ns,
                          uint64_t item_count)
{
    struct scl_match *match = &tournament->standings.match;
    pthread_mutex_lock(&tournament->lock);
    /* Another launch may have ended the turn. */
    bool has_bout_ended = variant == tournament->fielded && scl_match_add(match, spent_ns, item_count);
    enum scl_verdict verdict = has_bout_ended ? scl_match_verdict(match) : SCL_VERDICT_OPEN;
    if (verdict != SCL_VERDICT_OPEN) {
        log_verdict(tournament, verdict == SCL_VERDICT_RIVAL);
        end_match(tournament, verdict == SCL_VERDICT_RIVAL);
    } else if (tournament->fielded) {
        field(tournament);
    }
    if (has_bout_ended)
        tournament->next_bout_ns = scl_clock_now_ns() + PAUSE_NS;
    bool goes_on = !has_bout_ended && tournament->fielded;
    pthread_mutex_unlock(&tournament->lock);
    return goes_on;
}

struct scl_standings scl_tournament_report(struct scl_tournament *tournament)
{
    pthread_mutex_lock(&tournament->lock);
    struct scl_standings standings = tournament->standings;
    standings.budget.run_ns += tournament->run_ns;
    standings.budget.charged_ns += tournament->charged_ns;
    tournament->has_news = false;
    pthread_mutex_unlock(&tournament->lock);
    /* The next process's turn would not be on neighbouring groups. */
    standings.match.turns[0] = standings.match.turns[1] = (struct scl_turn){0};
    return standings;
}
