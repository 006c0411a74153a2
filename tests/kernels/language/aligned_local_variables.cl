// A local variable is where its attribute says, up to a page.
//! global 8
//! options -DALIGNMENT=4096
//! buffer out ulong [0] * 16
//! expect out [0] * 16
//! again
//! options -DALIGNMENT=8192
//! refused aligned to more than 4096 bytes
kernel void k(global ulong *out)
{
    local char first[3];
    local char second[3] __attribute__((aligned(512)));
    local char third[3] __attribute__((aligned(ALIGNMENT)));
    volatile ulong addresses[] = {(ulong)first, (ulong)second, (ulong)third};
    out[2 * get_global_id(0)] = addresses[1] % 512;
    out[2 * get_global_id(0) + 1] = addresses[2] % ALIGNMENT;
}
