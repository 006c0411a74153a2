/* Decides from timings of real work whether a rival is faster than the champion.
 *
 * Groups differ in cost, and launches in size, so no two timings are of the same work. A match is therefore a series of
 * short bouts. In each, both sides have a turn on neighbouring groups, in an order that follows no pattern of the
 * application's. A bout counts for little however lopsided it is, and the rival must lead by more than the scatter.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* How long one side runs before the other does, unless a single group takes longer. */
#define SCL_TURN_NS 200000

enum scl_side { SCL_SIDE_CHAMPION, SCL_SIDE_RIVAL };
enum scl_verdict { SCL_VERDICT_OPEN, SCL_VERDICT_CHAMPION, SCL_VERDICT_RIVAL };

/* Plain data, which starts as zeros. */
struct scl_match {
    struct scl_turn {
        uint64_t spent_ns, item_count, piece_count;
    } turns[2]; /* Of the present bout, by side. */
    uint64_t spent_ns[2];
    int64_t bout_count;
    int64_t lead_sum, lead_square_sum; /* Of the rival's leads, each within a limit. */
    int64_t true_lead_sum;
};

/* Whose turn it is. */
enum scl_side scl_match_side(const struct scl_match *match);

/* Adds a piece of work to that turn. Returns whether this has ended a bout. */
bool scl_match_add(struct scl_match *match, uint64_t spent_ns, uint64_t item_count);

enum scl_verdict scl_match_verdict(const struct scl_match *match);

/* The rival's time for each 100 of the champion's, after at least one bout. */
unsigned scl_match_percent(const struct scl_match *match);
