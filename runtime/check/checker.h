/* What SOFTCL_CHECK asks for, and where its reports go. Thread-safe. */
#pragma once

#include "abi/record.h"
#include "runtime/base/fork.h"

enum scl_bug {
#define SCL_BUG(enumerator, name, is_default, summary) SCL_BUG_##enumerator,
#include "abi/bug_kinds.def"
#undef SCL_BUG
    SCL_BUG_COUNT,
};

extern const char *const scl_bug_names[SCL_BUG_COUNT];

/* A bit for each kind that is looked for. 0 when the checker is off. */
unsigned scl_checker_kinds(void);
bool scl_checker_covers(const char *kernel);

/* Whether a debugger traces this process, and is to be stopped at each bug. */
bool scl_checker_stops(void);

void scl_checker_count_launch(void);

/* Whether a report of this identity has been delivered. */
bool scl_checker_knows(uint64_t identity);

/* Delivers a record of runtime/check/exchange.h, unless it is known. */
void scl_checker_deliver(struct scl_bytes report, bool is_error);

/* Delivers a warning about the host program, if the checker is on. */
void scl_checker_warn(const char *kind, const char *format, ...) __attribute__((format(printf, 2, 3)));

extern const struct scl_fork_handlers scl_checker_fork_handlers;
