/* The totals of `softcl profile`. Thread-safe. */
#pragma once

#include "runtime/diagnose/profiler/exchange.h"

/* Set by scl_accounts_open, before any object exists, if that command has started the process. Nothing else here may be
 * called while it is NULL. */
extern struct scl_profiler_control *scl_profiler;

/* Call it once. */
void scl_accounts_open(void);

struct scl_account *scl_accounts_find(enum scl_account_kind kind, const char *name);

/* `program` is any digest of that. */
struct scl_account *scl_accounts_find_kernel(uint64_t program, const char *name);

/* One launch, job or command. */
void scl_accounts_add(struct scl_account *account, uint64_t elapsed_ns);
