// A generic pointer knows its memory, on the stack and across a barrier alike.
//! options -cl-std=CL3.0
//! global 70
//! local 35
//! buffer out int [0] * 70
//! expect out [[10000 + 7, 1000 + i, 100 + 2 * i][i % 3] for i in range(70)]
//! again
//! options -cl-std=CL3.0
//! kernel meeting
//! global 70
//! local 35
//! buffer out int [0] * 70
//! expect out [[10000 + 7, 1000 + i, 100 + 2 * i][i % 3] for i in range(70)]
global int seven = 7;

int describe(int *p)
{
    if (get_fence(p) != (to_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE))
        return -1;
    return (to_global(p) ? 10000 + *to_global(p) : 0) + (to_local(p) ? 1000 + *to_local(p) : 0) +
           (to_private(p) ? 100 + *to_private(p) : 0);
}

#define KERNEL(name, between)                                                                                          \
    kernel void name(global int *out)                                                                                  \
    {                                                                                                                  \
        local int cells[35];                                                                                           \
        int i = get_global_id(0), own = 2 * i;                                                                         \
        cells[get_local_id(0)] = i;                                                                                    \
        int *choices[] = {&seven, cells + get_local_id(0), &own};                                                      \
        between;                                                                                                       \
        out[i] = describe(choices[i % 3]);                                                                             \
    }

KERNEL(k, )
KERNEL(meeting, barrier(CLK_LOCAL_MEM_FENCE))
