// What test_gdb.py steps through. It knows the numbers of these lines.
typedef struct { int count; float2 centre; } shape;
constant int primes[] = {2, 3, 5};

int scale(int x, shape by)
{
    int scaled = x * by.count;
    return scaled;
}

kernel void sum(global int *data)
{
    local int tile[16];
    int me = get_local_id(0), digits[3] = {me, 1, 2};
    shape unit = {primes[1 + me / 16], (float2)(0.5f, 1.5f)};
    int4 four = (int4)(me, 6, 7, 8);
    tile[me] = scale(data[get_global_id(0)], unit);
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = tile[15 - me];
    data[get_global_id(0)] = other + digits[me % 3] + four.y;
}

kernel void plain(global int *data)
{
    int global_id = get_global_id(0);
    if (global_id % 2)
        data[global_id] *= 2;
    data[global_id == 40 ? -(1L << 40) : 0] = 0;
}
