/* A sequential test on paired timings. It uses integers, since it may run in the application's floating-point mode. */
#include "runtime/code/match.h"

#include <sys/param.h>

/* A bout's lead is (champion - rival) / (champion + rival) of the time for a work-item, in these parts. */
enum {
    WHOLE_LEAD = 1000,
    WINNING_LEAD = 15,    /* The champion takes 3% longer. */
    MOST_LEAD = 300,      /* That one bout counts for, since it may have met an interrupt or a page fault. */
    HOPELESS_LEAD = -270, /* The rival takes nearly twice as long, */
    RUINOUS_LEAD = -600,  /* or four times. */
};

enum {
    TURN_PIECES = 32,   /* They end a turn too, so that tiny launches are not timed for ever. */
    HOPELESS_BOUTS = 3, /* The first bout meets the rival's code cold, unless it is as long as this: */
    WARM_NS = 5000000,
    FAIR_BOUTS = 16, /* Fewer may all lie in an unusual part of the range, unless they are long: */
    LONG_BOUTS = 4,
    LONG_NS = 20000000,
    MOST_BOUTS = 64,
};

static bool is_over(const struct scl_turn *turn)
{
    return turn->spent_ns >= SCL_TURN_NS || turn->piece_count >= TURN_PIECES;
}

/* The opening side has half its turn before the other's and half after, which cancels a steady change in the groups'
 * cost. The sides open by the Thue-Morse sequence, which has no period. */
enum scl_side scl_match_side(const struct scl_match *match)
{
    int opener = __builtin_parityll((uint64_t)match->bout_count);
    const struct scl_turn *opening = &match->turns[opener];
    bool is_half_over = opening->spent_ns >= SCL_TURN_NS / 2 || opening->piece_count >= TURN_PIECES / 2;
    return (enum scl_side)(is_half_over && !is_over(&match->turns[!opener]) ? !opener : opener);
}

bool scl_match_add(struct scl_match *match, uint64_t spent_ns, uint64_t item_count)
{
    enum scl_side side = scl_match_side(match);
    struct scl_turn *turns = match->turns;
    turns[side].spent_ns += spent_ns + 1;
    turns[side].item_count += item_count;
    turns[side].piece_count++;
    match->spent_ns[side] += spent_ns;
    if (!is_over(&turns[0]) || !is_over(&turns[1]))
        return false;
    __int128 champion = (__int128)turns[SCL_SIDE_CHAMPION].spent_ns * turns[SCL_SIDE_RIVAL].item_count;
    __int128 rival = (__int128)turns[SCL_SIDE_RIVAL].spent_ns * turns[SCL_SIDE_CHAMPION].item_count;
    int64_t lead = (int64_t)((champion - rival) * WHOLE_LEAD / (champion + rival + 1));
    match->bout_count++;
    match->true_lead_sum += lead;
    lead = MAX(MIN(lead, MOST_LEAD), -MOST_LEAD);
    match->lead_sum += lead;
    match->lead_square_sum += lead * lead;
    turns[0] = turns[1] = (struct scl_turn){0};
    return true;
}

/* Whether the leads' sum is `distance` from some value by more than chance. Student's t must pass 3, or more when there
 * are few bouts to estimate the scatter from. */
static bool is_clear(const struct scl_match *match, int64_t distance)
{
    int64_t count = match->bout_count;
    int64_t variance = (match->lead_square_sum - match->lead_sum * match->lead_sum / count) / (count - 1);
    return distance > 0 && distance * distance > (9 * count + 100) * variance;
}

enum scl_verdict scl_match_verdict(const struct scl_match *match)
{
    int64_t count = match->bout_count, sum = match->lead_sum;
    if ((count >= HOPELESS_BOUTS && sum <= HOPELESS_LEAD * count) ||
        (match->spent_ns[SCL_SIDE_RIVAL] >= WARM_NS && match->true_lead_sum < RUINOUS_LEAD * count))
        return SCL_VERDICT_CHAMPION;
    if (count < (match->spent_ns[0] + match->spent_ns[1] >= LONG_NS ? LONG_BOUTS : FAIR_BOUTS))
        return SCL_VERDICT_OPEN;
    /* A match that is at its end settles for less. */
    if (sum >= WINNING_LEAD * count && is_clear(match, count >= MOST_BOUTS ? sum * 3 / 2 : sum))
        return SCL_VERDICT_RIVAL;
    /* Missing a small gain does less harm than timing for longer, so half the evidence will do. */
    bool has_lost = is_clear(match, 2 * (WINNING_LEAD * count - sum));
    return has_lost || count >= MOST_BOUTS ? SCL_VERDICT_CHAMPION : SCL_VERDICT_OPEN;
}

unsigned scl_match_percent(const struct scl_match *match)
{
    int64_t lead = match->true_lead_sum / match->bout_count;
    return (unsigned)(100 * (WHOLE_LEAD - lead) / (WHOLE_LEAD + lead));
}
