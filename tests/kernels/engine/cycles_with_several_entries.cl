// A switch into an inner loop, and a barrier that work-items reach after different numbers of jumps.
//! kernel resume
//! global 64
//! buffer data uint range(64)
//! let def walk(a, inside):
//!         for fuel in range(20):
//!             a = (a * 3 + (3 if inside else 1)) % 2 ** 32
//!             inside = a & 8
//!         return a
//! expect data [walk(i, i % 2) for i in range(64)]
//! again
//! kernel meet
//! global 32
//! local 32
//! buffer data uint range(32)
//! expect data [sum(range(32)) * 32] * 32
kernel void resume(global uint *data)
{
    uint a = data[get_global_id(0)], fuel = 20;
    switch (a % 2) {
    case 0:
        while (fuel) {
            a = a * 3 + 1;
            fuel--;
            while (a & 8 && fuel) {
            case 1:
                a = a * 3 + 3;
                fuel--;
            }
        }
    }
    data[get_global_id(0)] = a;
}

kernel void meet(global uint *data)
{
    local uint cells[32];
    uint me = get_local_id(0), a = data[me], idle = me % 5, rounds = 0;
    if (me & 1)
        goto share;
dawdle:
    if (idle && idle--)
        goto dawdle;
share:
    cells[me] = a;
    barrier(CLK_LOCAL_MEM_FENCE);
    a = 0;
    for (int i = 0; i < 32; i++)
        a += cells[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    idle = me % 3;
    if (++rounds < 2) {
        if (me & 2)
            goto share;
        goto dawdle;
    }
    data[me] = a;
}
