/* The sub-group functions that have no generic type: queries, the barrier, votes and ballots. */
#include "builtins/sub_group.h"

SCL_INLINE uint count_sub_groups(uint items)
{
    return (items + __scl_sub_group_width() - 1) / __scl_sub_group_width();
}

SCL_BUILTIN uint get_max_sub_group_size(void)
{
    return __scl_sub_group_width();
}

SCL_BUILTIN uint get_sub_group_size(void)
{
    return __builtin_elementwise_min(__scl_sub_group_width(), group_items() - first_linear_id());
}

SCL_BUILTIN uint get_num_sub_groups(void)
{
    return count_sub_groups(group_items());
}

SCL_BUILTIN uint get_enqueued_num_sub_groups(void)
{
    return count_sub_groups(__scl_enqueued_local_size(0) * __scl_enqueued_local_size(1) * __scl_enqueued_local_size(2));
}

SCL_BUILTIN uint get_sub_group_id(void)
{
    return first_linear_id() / __scl_sub_group_width();
}

SCL_BUILTIN uint get_sub_group_local_id(void)
{
    return __scl_sub_group_lane();
}

SCL_COLLECTIVE void sub_group_barrier(cl_mem_fence_flags)
{
    __scl_all_lanes();
    __scl_lanes_barrier();
}

SCL_COLLECTIVE void sub_group_barrier(cl_mem_fence_flags, memory_scope scope)
{
    if (scope == memory_scope_device || scope == memory_scope_all_svm_devices)
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
    __scl_all_lanes();
    __scl_lanes_barrier();
}

#define VOTES(prefix, arrival)                                                                                         \
    SCL_COLLECTIVE int prefix##all(int predicate)                                                                      \
    {                                                                                                                  \
        return arrival, __scl_lanes_ballot(!predicate) == 0;                                                           \
    }                                                                                                                  \
    SCL_COLLECTIVE int prefix##any(int predicate)                                                                      \
    {                                                                                                                  \
        return arrival, __scl_lanes_ballot(predicate) != 0;                                                            \
    }

VOTES(sub_group_, __scl_all_lanes())
VOTES(sub_group_non_uniform_, (void)0)

SCL_COLLECTIVE int sub_group_elect(void)
{
    return __scl_sub_group_lane() == first_active_lane();
}

/* No sub-group has more than 64 lanes, so half of a ballot is always zeros. */
SCL_INLINE uint4 to_ballot(ulong lanes)
{
    return (uint4)((uint)lanes, (uint)(lanes >> 32), 0, 0);
}

/* `count` is 1 to 64. */
SCL_INLINE ulong lowest(uint count)
{
    return ULONG_MAX >> (64 - count);
}

SCL_INLINE ulong from_ballot(uint4 ballot)
{
    return ((ulong)ballot.y << 32 | ballot.x) & lowest(__scl_sub_group_width());
}

SCL_INLINE ulong lanes_below(void)
{
    return (1UL << __scl_sub_group_lane()) - 1;
}

SCL_INLINE ulong lanes_up_to(void)
{
    return lowest(__scl_sub_group_lane() + 1);
}

SCL_COLLECTIVE uint4 sub_group_ballot(int predicate)
{
    return to_ballot(__scl_lanes_ballot(predicate));
}

SCL_BUILTIN int sub_group_inverse_ballot(uint4 ballot)
{
    return from_ballot(ballot) >> __scl_sub_group_lane() & 1;
}

SCL_BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index)
{
    uint word = index < 64 ? (index < 32 ? ballot.x : ballot.y) : (index < 96 ? ballot.z : ballot.w);
    return word >> index & 1;
}

SCL_BUILTIN uint sub_group_ballot_bit_count(uint4 ballot)
{
    return __builtin_popcountl(from_ballot(ballot));
}

SCL_BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot)
{
    return __builtin_popcountl(from_ballot(ballot) & lanes_up_to());
}

SCL_BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot)
{
    return __builtin_popcountl(from_ballot(ballot) & lanes_below());
}

SCL_BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot)
{
    return __builtin_ctzg(from_ballot(ballot), -1);
}

SCL_BUILTIN uint sub_group_ballot_find_msb(uint4 ballot)
{
    return 63 - __builtin_clzg(from_ballot(ballot), 64);
}

#define MASK(relation, lanes)                                                                                          \
    SCL_BUILTIN uint4 get_sub_group_##relation##_mask(void)                                                            \
    {                                                                                                                  \
        return to_ballot((lanes) & lowest(__scl_sub_group_width()));                                                      \
    }

MASK(eq, 1UL << __scl_sub_group_lane())
MASK(ge, ~lanes_below())
MASK(gt, ~lanes_up_to())
MASK(le, lanes_up_to())
MASK(lt, lanes_below())
