/* What SOFTCL_CHECK asks for, and where its reports go. Thread-safe. */
#pragma once

#include "abi/bug_kinds.h"
#include "abi/record.h"
#include "runtime/base/fork.h"

/* A bit for each kind that is looked for. 0 when the checker is off. */
unsigned scl_checker_kinds(void);

static inline bool scl_checker_looks_for(enum scl_bug kind)
{
    return scl_checker_kinds() & 1U << kind;
}

bool scl_checker_covers(const char *kernel);

/* Whether a debugger traces this process, and is to be stopped at each bug. */
bool scl_checker_stops(void);

void scl_checker_count_launch(void);

/* Whether a report of this identity has been delivered. The second makes it count as one that has. */
bool scl_checker_knows(uint64_t identity);
void scl_checker_learn(uint64_t identity);

/* Delivers a record of runtime/check/exchange.h, unless it is known. */
void scl_checker_deliver(struct scl_bytes report, bool is_error);

/* Tells the detectors, if the checker is on, that a call of the API returns an error. */
void scl_checker_refuse_call(const char *call, const char *status, const char *reason);

extern const struct scl_fork_handlers scl_checker_fork_handlers;
