/* Asynchronous copies and prefetch. A copy is done at once, and neighbouring work-items take neighbouring elements. */
#include "builtins/gentype.h"

/* Copies `count` runs of `length` scalars. Strides count whole runs. */
SCL_INLINE void copy(gentype *to, size_t to_stride, const gentype *from, size_t from_stride, size_t count,
                     size_t length)
{
    size_t items = __scl_local_size(0) * __scl_local_size(1) * __scl_local_size(2);
#pragma nounroll
    for (size_t i = __scl_local_linear_id(); i < count * length; i += items) {
        size_t run = i / length, part = i % length;
        to[run * to_stride * length + part] = from[run * from_stride * length + part];
    }
}

/* A 3-vector is copied as a 4-vector. */
#define LENGTH(type) (sizeof(type) / sizeof(gentype))

#define COPIES(type, to_space, from_space, to_stride, from_stride)                                                     \
    SCL_BUILTIN event_t async_work_group_copy(to_space type *to, const from_space type *from, size_t count,            \
                                              event_t event)                                                           \
    {                                                                                                                  \
        copy((to_space gentype *)to, 1, (const from_space gentype *)from, 1, count * LENGTH(type), 1);                 \
        return event;                                                                                                  \
    }                                                                                                                  \
    SCL_BUILTIN event_t async_work_group_strided_copy(to_space type *to, const from_space type *from, size_t count,    \
                                                      size_t stride, event_t event)                                    \
    {                                                                                                                  \
        copy((to_space gentype *)to, to_stride, (const from_space gentype *)from, from_stride, count, LENGTH(type));   \
        return event;                                                                                                  \
    }

/* Prefetch is only a hint, and the processor's own prefetcher serves the patterns that it could describe. */
#define FUNCTIONS(type)                                                                                                \
    COPIES(type, local, global, 1, stride)                                                                             \
    COPIES(type, global, local, stride, 1)                                                                             \
    SCL_BUILTIN void prefetch(const global type *, size_t)                                                             \
    {                                                                                                                  \
    }

FUNCTIONS(gentype)
FUNCTIONS(gentype2)
FUNCTIONS(gentype3)
FUNCTIONS(gentype4)
FUNCTIONS(gentype8)
FUNCTIONS(gentype16)
