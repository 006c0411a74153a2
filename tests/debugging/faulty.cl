// Kernels that go wrong, for test_faults.py.
kernel void fine(global int *data) { data[get_global_id(0)] = 7; }

kernel void wild(global int *data)
{
    if (get_group_id(0) == 5 && get_local_id(0) == 0)
        printf("still said\n");
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_group_id(0) == 5 ? -(1L << 40) : get_global_id(0)] = 1;
}

kernel void unaware(global int *data) { data[get_global_id(0) == 1000 ? -(1L << 40) : 0] = 1; }

kernel void beyond_all(global int *data) { data[1L << 59] = 1; }

kernel void smash(global int *data)
{
    volatile int digits[4];
    for (long i = data[0]; i < 1L << 40; i++)
        digits[i] = 0x55555555;
    data[1] = digits[1];
}

kernel void past_local(global int *data)
{
    local int tile[4];
    for (long i = data[0]; i < 1L << 40; i++)
        ((volatile local int *)tile)[i] = 1;
}

kernel void bad_string(global int *data) { printf("%s\n", (constant char *)(ulong)(data[0] + 8)); }

kernel void hang(volatile global int *data)
{
    while (data[0] != -1)
        barrier(CLK_GLOBAL_MEM_FENCE);
}

kernel void chatter(volatile global int *data)
{
    while (data[0] != -1)
        printf("");
}
