// Constants, variables and private arrays lie where their alignment says.
//! options -cl-std=CL2.0
//! global 8
//! local 4
//! buffer out long [0] * 16
//! expect out [[0, 111 * (1 + x % 2)] for x in range(8)]
constant int table[2] __attribute__((aligned(8192))) = {1, 2};
global int variable[2] __attribute__((aligned(1 << 21))) = {10, 20};

kernel void k(global long *out)
{
    int own[2] __attribute__((aligned(1 << 16))) = {100, 200};
    volatile size_t addresses[] = {(size_t)table, (size_t)variable, (size_t)own};
    barrier(CLK_LOCAL_MEM_FENCE);
    size_t i = get_global_id(0);
    out[2 * i] = addresses[0] % 8192 + addresses[1] % (1 << 21) + addresses[2] % (1 << 16);
    out[2 * i + 1] = table[i % 2] + variable[i % 2] + own[i % 2];
}
