/* Adds up time by what it went to, in the table that all the processes of `softcl profile` share. */
#include "runtime/diagnose/profiler/accounts.h"

#include "runtime/base/settings.h"

#include <stdatomic.h>

struct scl_profiler_control *scl_profiler;

void scl_accounts_open(void)
{
    const char *folder = scl_settings()->samples;
    scl_profiler = folder ? scl_exchange_map(folder, SCL_PROFILER_CONTROL, sizeof *scl_profiler) : NULL;
}

struct scl_account *scl_accounts_find(enum scl_account_kind kind, const char *name)
{
    return scl_exchange_find(scl_profiler->accounts, SCL_PROFILER_ACCOUNTS, sizeof(struct scl_account), kind, name);
}

struct scl_account *scl_accounts_find_kernel(uint64_t program, const char *name)
{
    return scl_accounts_find(SCL_ACCOUNT_KERNEL + (uint32_t)(program >> 34), name);
}

void scl_accounts_add(struct scl_account *account, uint64_t elapsed_ns)
{
    atomic_fetch_add_explicit(&account->count, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&account->elapsed_ns, elapsed_ns, memory_order_relaxed);
}
