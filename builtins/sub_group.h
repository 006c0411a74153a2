/* The shape of sub-groups: runs of consecutive linear ids, of which a group's last may be short. */
#pragma once

#include "builtins/builtin.h"

SCL_INLINE uint group_items(void)
{
    return __scl_local_size(0) * __scl_local_size(1) * __scl_local_size(2);
}

SCL_INLINE uint first_linear_id(void)
{
    return (uint)__scl_local_linear_id() - __scl_sub_group_lane();
}

SCL_INLINE uint first_active_lane(void)
{
    return __builtin_ctzl(__scl_lanes_ballot(1));
}
