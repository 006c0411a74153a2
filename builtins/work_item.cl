/* Work-item functions. */
#include "builtins/builtin.h"

#define QUERY(name, primitive, beyond)                                                                                 \
    SCL_BUILTIN size_t name(uint dimension)                                                                            \
    {                                                                                                                  \
        size_t x = primitive(0), y = primitive(1), z = primitive(2);                                                   \
        return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : beyond;                                  \
    }

QUERY(get_global_id, __scl_global_id, 0)
QUERY(get_global_size, __scl_global_size, 1)
QUERY(get_global_offset, __scl_global_offset, 0)
QUERY(get_local_id, __scl_local_id, 0)
QUERY(get_local_size, __scl_local_size, 1)
QUERY(get_enqueued_local_size, __scl_enqueued_local_size, 1)
QUERY(get_group_id, __scl_group_id, 0)
QUERY(get_num_groups, __scl_group_count, 1)

SCL_BUILTIN uint get_work_dim(void)
{
    return __scl_dimensions();
}

SCL_BUILTIN size_t get_local_linear_id(void)
{
    return __scl_local_linear_id();
}

SCL_BUILTIN size_t get_global_linear_id(void)
{
    size_t x = __scl_global_id(0) - __scl_global_offset(0);
    size_t y = __scl_global_id(1) - __scl_global_offset(1);
    size_t z = __scl_global_id(2) - __scl_global_offset(2);
    return (z * __scl_global_size(1) + y) * __scl_global_size(0) + x;
}
