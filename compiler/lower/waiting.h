/* Finds the loops in which a work-item may wait for another. */
#pragma once

#include "compiler/ir/cfg.h"

/* The ways to read what another work-item may be about to change, from the most to the least typical of a lock. */
enum scl_poll {
    SCL_POLL_EXCHANGE, /* Any atomic update but an addition or a subtraction. */
    SCL_POLL_COUNT,
    SCL_POLL_LOAD, /* Atomic or volatile, or in a loop with a fence. */
    SCL_POLL_NONE,
};

/* A fence counts as a load. */
enum scl_poll scl_waiting_poll(LLVMValueRef instruction);

/* The first kind of poll in the loop that can affect when it ends. SCL_POLL_NONE is a proof that the loop never waits.
 * Most other loops do not either, but that shows only when they run. */
enum scl_poll scl_waiting_cause(struct scl_unit *unit, const struct scl_cfg *cfg, unsigned header);

/* retry.c: whether the loop only repeats a compare-and-swap with what it has last seen, until that succeeds. */
bool scl_waiting_only_retries(struct scl_unit *unit, const struct scl_cfg *cfg, unsigned header);

/* Whether lanes in lockstep could defeat each other on every trip. That takes a write to what the loop waits on, and
 * another that undoes it. With only one, such as a compare-and-swap or the drawing of a ticket, some lane gets on. */
bool scl_waiting_may_livelock(const struct scl_cfg *cfg, unsigned header, enum scl_poll cause);
