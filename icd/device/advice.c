/* Prints the advice when the process ends. */
#include "icd/device/advice.h"

#include "runtime/base/log.h"
#include "runtime/base/settings.h"

#include <stdatomic.h>
#include <unistd.h>

/* Any order will do. */
static _Atomic pid_t refused_process; /* Or 0. A child that it forks has nothing to be told. */
static atomic_bool has_context;

void scl_advice_note_request(bool was_for_missing_gpu)
{
    refused_process = was_for_missing_gpu && scl_settings()->advice ? getpid() : 0;
}

void scl_advice_note_context(void)
{
    has_context = true;
}

__attribute__((destructor)) static void advise(void)
{
    if (refused_process && refused_process == getpid() && !has_context)
        scl_log(SCL_LOG_ALWAYS, "the program asked only for a GPU, and found none; set SOFTCL_DEVICE_TYPE=any");
}
