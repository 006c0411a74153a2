// Lanes that meet at one address are served together. Each must still see what it would have seen in its own turn.
// The work-items of one group take their turns in order, on either engine.

//! let count = 77
//! let acts = [i % 5 != 3 and not 32 <= i < 50 for i in range(count)]
//! let def turns(step, cells, place):
//!       seen = []
//!       for i in range(count):
//!           seen.append(cells[place(i)] if acts[i] else -1)
//!           cells[place(i)] = step(i, cells[place(i)]) if acts[i] else cells[place(i)]
//!       return seen + cells
//! let def expected():
//!       return [turns(lambda i, old: 3 * i, [0], lambda i: 0),
//!               turns(lambda i, old: i + 2 - i % 2 if old == i - i % 2 else old, [0], lambda i: 0),
//!               turns(lambda i, old: old - i, [0], lambda i: 0),
//!               turns(lambda i, old: old ^ 1 << i % 11, [0] * 12, lambda i: (i + 5) // 7),
//!               turns(lambda i, old: max(old, i * 37 % 23), [0] * 3, lambda i: (i + 5) >> 5)]
//! let room = 5 * count + 18

//! global count
//! local count
//! options -DT=int -DSPACE=global
//! buffer all int [0] * room
//! scratch 8 * room
//! expect all expected()
//! again
//! global count
//! local count
//! options -DT=long -DSPACE=global
//! buffer all long [0] * room
//! scratch 8 * room
//! expect all expected()
//! again
//! global count
//! local count
//! options -DT=int -DSPACE=local
//! buffer all int [0] * room
//! scratch 8 * room
//! expect all expected()

#define JOIN(a, b) a##b
#define IN(space) JOIN(in_, space)
#define TAKE_TURN(cell_count, operation)                                                                               \
    cells = next + count;                                                                                              \
    next[i] = i % 5 != 3 && (i < 32 || i >= 50) ? operation : -1;                                                      \
    next = cells + cell_count;

kernel void k(global T *in_global, local T *in_local)
{
    const int count = get_local_size(0), room = 5 * count + 18;
    const uint i = get_global_id(0);
    for (int j = i; j < room; j += count)
        in_local[j] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    SPACE T *next = IN(SPACE), *cells;
    TAKE_TURN(1, atom_xchg(cells, (T)(3 * i)))
    TAKE_TURN(1, atom_cmpxchg(cells, (T)(i - i % 2), (T)(i + 2 - i % 2)))
    TAKE_TURN(1, atom_sub(cells, (T)i))
    TAKE_TURN(12, atom_xor(cells + (i + 5) / 7, (T)1 << i % 11))
    TAKE_TURN(3, atom_max(cells + ((i + 5) >> 5), (T)(i * 37 % 23)))

    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int j = i; j < room; j += count)
        in_global[j] = IN(SPACE)[j];
}
