/* Barriers and fences. */
#include "builtins/builtin.h"

#ifdef SCL_FOR_PROGRAMS
#ifdef cl_khr_async_work_group_copy_fence
__SCL_DECLARE void async_work_group_copy_fence(cl_mem_fence_flags);
#endif
#endif /* SCL_FOR_PROGRAMS */

SCL_COLLECTIVE void barrier(cl_mem_fence_flags)
{
    __scl_barrier();
}

SCL_COLLECTIVE void work_group_barrier(cl_mem_fence_flags)
{
    __scl_barrier();
}

SCL_COLLECTIVE void work_group_barrier(cl_mem_fence_flags, memory_scope scope)
{
    /* A group runs on one thread, so only a wider scope has anything more to order. */
    if (scope == memory_scope_device || scope == memory_scope_all_svm_devices)
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
    __scl_barrier();
}

/* Each work-item has done its share of a copy by the time it waits. */
SCL_COLLECTIVE void wait_group_events(int, event_t *)
{
    __scl_barrier();
}

SCL_COLLECTIVE void async_work_group_copy_fence(cl_mem_fence_flags)
{
    __scl_barrier();
}

SCL_BUILTIN void atomic_work_item_fence(cl_mem_fence_flags, memory_order order, memory_scope)
{
    __atomic_thread_fence(order);
}

SCL_BUILTIN void mem_fence(cl_mem_fence_flags)
{
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

SCL_BUILTIN void read_mem_fence(cl_mem_fence_flags)
{
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

SCL_BUILTIN void write_mem_fence(cl_mem_fence_flags)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
}
