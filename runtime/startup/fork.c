/* Keeps the driver usable on both sides of a fork. This is its only call of pthread_atfork. */
#include "runtime/base/object.h"
#include "runtime/base/stream.h"
#include "runtime/check/application/application.h"
#include "runtime/check/application/protection.h"
#include "runtime/check/calls.h"
#include "runtime/check/checker.h"
#include "runtime/check/footprint.h"
#include "runtime/check/shadow.h"
#include "runtime/code/background.h"
#include "runtime/diagnose/profiler/sampling.h"
#include "runtime/diagnose/trace.h"
#include "runtime/host/exclusion.h"
#include "runtime/jobs/child.h"
#include "runtime/jobs/compiler.h"
#include "runtime/memory/mapping.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/separate_svm.h"
#include "runtime/memory/shared.h"
#include "runtime/process/proxy.h"
#include "runtime/process/scratch.h"
#include "runtime/schedule/callback.h"
#include "runtime/schedule/scheduler.h"
#include "runtime/storage/slab.h"

#include <pthread.h>

/* They prepare from the top down, and resume from the bottom up. A lock stands above all that are taken under it. */
static const struct scl_fork_handlers *const handlers[] = {
    /* These hold their locks across the fork, because the child goes on using what they guard. */
    &scl_compiler_fork_handlers,
    &scl_application_fork_handlers,
    &scl_shared_fork_handlers,
    &scl_separate_svm_fork_handlers,
    &scl_slab_fork_handlers,
    &scl_scratch_fork_handlers,
    &scl_object_fork_handlers,
    &scl_calls_fork_handlers,
    &scl_protection_fork_handlers,
    /* These start afresh in the child, which has none of the parent's threads and may use none of its objects. */
    &scl_checker_fork_handlers,
    &scl_footprint_fork_handlers,
    &scl_shadow_fork_handlers,
    &scl_background_fork_handlers,
    &scl_exclusion_fork_handlers,
    &scl_mapping_fork_handlers,
    &scl_memory_fork_handlers,
    &scl_callback_fork_handlers,
    &scl_scheduler_fork_handlers,
    &scl_child_fork_handlers,
    &scl_trace_fork_handlers,
    &scl_sampling_fork_handlers,
    &scl_proxy_fork_handlers,
    &scl_stream_fork_handlers,
};

static void prepare(void)
{
    for (size_t i = 0; i < SCL_COUNT(handlers); i++)
        if (handlers[i]->prepare)
            handlers[i]->prepare();
}

static void resume_in_parent(void)
{
    for (size_t i = SCL_COUNT(handlers); i-- > 0;)
        if (handlers[i]->in_parent)
            handlers[i]->in_parent();
}

static void resume_in_child(void)
{
    for (size_t i = SCL_COUNT(handlers); i-- > 0;)
        if (handlers[i]->in_child)
            handlers[i]->in_child();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(prepare, resume_in_parent, resume_in_child);
}
