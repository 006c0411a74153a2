/* Asynchronous copies in two and three dimensions. A copy is done at once, and each work-item takes whole lines. */
#include "builtins/builtin.h"

#ifdef SCL_FOR_PROGRAMS
#ifdef cl_khr_extended_async_copies
#define __SCL_COPIES(to, from)                                                                                         \
    __SCL_DECLARE event_t async_work_group_copy_2D2D(to void *, size_t, const from void *, size_t, size_t, size_t,     \
                                                     size_t, size_t, size_t, event_t);                                 \
    __SCL_DECLARE event_t async_work_group_copy_3D3D(to void *, size_t, const from void *, size_t, size_t, size_t,     \
                                                     size_t, size_t, size_t, size_t, size_t, size_t, event_t);
__SCL_COPIES(__local, __global)
__SCL_COPIES(__global, __local)
#endif
#endif /* SCL_FOR_PROGRAMS */

#define COPIES(to_space, from_space)                                                                                   \
    SCL_BUILTIN event_t async_work_group_copy_3D3D(to_space void *to, size_t to_offset, const from_space void *from,   \
                                                   size_t from_offset, size_t element_bytes, size_t length,            \
                                                   size_t lines, size_t planes, size_t from_line, size_t from_plane,   \
                                                   size_t to_line, size_t to_plane, event_t event)                     \
    {                                                                                                                  \
        size_t items = __scl_local_size(0) * __scl_local_size(1) * __scl_local_size(2);                                \
        _Pragma("nounroll") for (size_t i = __scl_local_linear_id(); i < lines * planes; i += items)                   \
        {                                                                                                              \
            size_t plane = i / lines, line = i % lines;                                                                \
            size_t target = to_offset + plane * to_plane + line * to_line;                                             \
            size_t source = from_offset + plane * from_plane + line * from_line;                                       \
            __builtin_memcpy((to_space char *)to + target * element_bytes,                                             \
                             (const from_space char *)from + source * element_bytes, length * element_bytes);          \
        }                                                                                                              \
        return event;                                                                                                  \
    }                                                                                                                  \
    SCL_BUILTIN event_t async_work_group_copy_2D2D(to_space void *to, size_t to_offset, const from_space void *from,   \
                                                   size_t from_offset, size_t element_bytes, size_t length,            \
                                                   size_t lines, size_t from_line, size_t to_line, event_t event)      \
    {                                                                                                                  \
        return async_work_group_copy_3D3D(to, to_offset, from, from_offset, element_bytes, length, lines, 1,           \
                                          from_line, 0, to_line, 0, event);                                            \
    }

COPIES(local, global)
COPIES(global, local)
