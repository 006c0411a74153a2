/* Pipes. Clang gives these functions plain names, and adds the packet's size and alignment to their arguments.
 *
 * A single packet moves with atomic additions alone, which a gang combines into one each.
 */
#include "builtins/builtin.h"

#include "abi/pipe.h"

typedef global struct scl_pipe *ring;
enum { READ, WRITE };

SCL_QUERY ring __scl_reinterpret_read_end(read_only pipe int);
SCL_QUERY ring __scl_reinterpret_write_end(write_only pipe int);

/* A reservation has its first slot in its upper half, and its count of packets in the lower. */
SCL_QUERY ulong __scl_reinterpret_reservation(reserve_id_t);
SCL_QUERY reserve_id_t __scl_reinterpret_as_reservation(ulong);
#define NO_RESERVATION ULONG_MAX

__attribute__((overloadable, convergent)) ulong work_group_broadcast(ulong, size_t);
__attribute__((overloadable, convergent)) ulong sub_group_broadcast(ulong, uint);

SCL_INLINE ulong claim(ring p, int end, uint count)
{
    return __atomic_fetch_add(&p->ends[end].claimed, count, __ATOMIC_RELAXED) & p->slot_mask;
}

/* Packets pass to the other end whenever no claimed one is left unfinished, so it never meets one half copied. */
SCL_INLINE void finish(ring p, int end, uint count)
{
    global struct scl_pipe_end *own = &p->ends[end];
    ulong finished = __atomic_fetch_add(&own->finished, count, __ATOMIC_SEQ_CST) + count;
    if (finished != __atomic_load_n(&own->claimed, __ATOMIC_SEQ_CST))
        return;
    ulong published = __atomic_fetch_max(&own->published, finished, __ATOMIC_RELAXED);
    if (published < finished)
        __atomic_fetch_add(&p->ends[!end].credit, finished - published, __ATOMIC_RELEASE);
}

SCL_INLINE void copy(ring p, int end, ulong position, void *packet, uint bytes)
{
    global char *slot = (global char *)p + SCL_PIPE_HEADER_BYTES + (position & p->slot_mask) * p->packet_bytes;
    if (end == READ)
        __builtin_memcpy(packet, slot, bytes);
    else
        __builtin_memcpy(slot, packet, bytes);
}

SCL_INLINE int move(ring p, int end, void *packet, uint bytes)
{
    if (bytes > p->packet_bytes)
        return -1;
    if (__atomic_fetch_add(&p->ends[end].credit, -1, __ATOMIC_ACQUIRE) <= 0) {
        __atomic_fetch_add(&p->ends[end].credit, 1, __ATOMIC_RELAXED);
        return -1;
    }
    copy(p, end, claim(p, end, 1), packet, bytes);
    finish(p, end, 1);
    return 0;
}

/* One that is too large must not make a smaller one fail meanwhile, so it takes no credit that is not there. */
SCL_INLINE ulong reserve(ring p, int end, uint count)
{
    global long *credit = &p->ends[end].credit;
    long seen = __atomic_load_n(credit, __ATOMIC_RELAXED);
    do {
        if (seen < count)
            return NO_RESERVATION;
    } while (!__atomic_compare_exchange_n(credit, &seen, seen - count, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED));
    return claim(p, end, count) << 32 | count;
}

SCL_INLINE int move_reserved(ring p, int end, reserve_id_t id, uint index, void *packet, uint bytes)
{
    ulong reservation = __scl_reinterpret_reservation(id);
    if (reservation == NO_RESERVATION || index >= (uint)reservation || bytes > p->packet_bytes)
        return -1;
    copy(p, end, (reservation >> 32) + index, packet, bytes);
    return 0;
}

SCL_INLINE void commit(ring p, int end, reserve_id_t id)
{
    if (__scl_reinterpret_reservation(id) != NO_RESERVATION)
        finish(p, end, (uint)__scl_reinterpret_reservation(id));
}

SCL_INLINE uint count_packets(ring p, int end)
{
    long credit = __builtin_elementwise_max(__atomic_load_n(&p->ends[end].credit, __ATOMIC_RELAXED), 0L);
    return end == READ ? credit : p->max_packets - credit;
}

/* The first work-item acts for the whole scope. */
#define TOGETHER(scope, verb, end, is_first, barrier)                                                                  \
    __attribute__((convergent)) reserve_id_t __##scope##_reserve_##verb##_pipe(verb##_only pipe int p, uint count,     \
                                                                               uint, uint)                             \
    {                                                                                                                  \
        ulong reservation = is_first ? reserve(__scl_reinterpret_##verb##_end(p), end, count) : 0;                     \
        return __scl_reinterpret_as_reservation(scope##_broadcast(reservation, 0));                                    \
    }                                                                                                                  \
    __attribute__((convergent)) void __##scope##_commit_##verb##_pipe(verb##_only pipe int p, reserve_id_t id, uint,   \
                                                                      uint)                                            \
    {                                                                                                                  \
        barrier();                                                                                                     \
        if (is_first)                                                                                                  \
            commit(__scl_reinterpret_##verb##_end(p), end, id);                                                        \
    }

#define END(verb, access, end)                                                                                         \
    int __##verb##_pipe_2(verb##_only pipe int p, void *packet, uint bytes, uint)                                      \
    {                                                                                                                  \
        return move(__scl_reinterpret_##verb##_end(p), end, packet, bytes);                                            \
    }                                                                                                                  \
    int __##verb##_pipe_4(verb##_only pipe int p, reserve_id_t id, uint index, void *packet, uint bytes, uint)         \
    {                                                                                                                  \
        return move_reserved(__scl_reinterpret_##verb##_end(p), end, id, index, packet, bytes);                        \
    }                                                                                                                  \
    reserve_id_t __reserve_##verb##_pipe(verb##_only pipe int p, uint count, uint, uint)                               \
    {                                                                                                                  \
        return __scl_reinterpret_as_reservation(reserve(__scl_reinterpret_##verb##_end(p), end, count));               \
    }                                                                                                                  \
    void __commit_##verb##_pipe(verb##_only pipe int p, reserve_id_t id, uint, uint)                                   \
    {                                                                                                                  \
        commit(__scl_reinterpret_##verb##_end(p), end, id);                                                            \
    }                                                                                                                  \
    uint __get_pipe_num_packets_##access(verb##_only pipe int p, uint, uint)                                           \
    {                                                                                                                  \
        return count_packets(__scl_reinterpret_##verb##_end(p), end);                                                  \
    }                                                                                                                  \
    uint __get_pipe_max_packets_##access(verb##_only pipe int p, uint, uint)                                           \
    {                                                                                                                  \
        return __scl_reinterpret_##verb##_end(p)->max_packets;                                                         \
    }                                                                                                                  \
    TOGETHER(work_group, verb, end, __scl_local_linear_id() == 0, __scl_barrier)                                       \
    TOGETHER(sub_group, verb, end, __scl_sub_group_lane() == 0, __scl_lanes_barrier)

END(read, ro, READ)
END(write, wo, WRITE)

SCL_BUILTIN bool is_valid_reserve_id(reserve_id_t id)
{
    return __scl_reinterpret_reservation(id) != NO_RESERVATION;
}

/* These two stand in for what Clang cannot compile: see compiler/frontend/handles.c. */
reserve_id_t __null_reserve_id(void)
{
    return __scl_reinterpret_as_reservation(NO_RESERVATION);
}

ulong __bits_of_ReserveId(reserve_id_t id)
{
    return __scl_reinterpret_reservation(id);
}
