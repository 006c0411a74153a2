#ifdef HELPER
constant int table[] = {1000, 2000, 3000};

int helper(int index)
{
    return table[index];
}
#endif

#ifdef KERNEL
kernel void k(global int *out)
{
    local int cell;
    cell = helper(*out + get_global_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = cell + convert_int_sat_rte(sqrt(54756.0f + *out));
}
#endif
