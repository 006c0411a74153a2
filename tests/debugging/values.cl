// What test_gdb_values.py prints. It knows the numbers of these lines.
constant int primes[] = {2, 3, 5};
constant float unread[2] = {1.5f, 2.5f};
global int counters[2] = {7, 8};
typedef struct { float4 colour; int x; } pixel;

kernel void values(global int *data)
{
    constant short inner[] = {9, 8, 7};
    float4 v = (float4)(1, 2, 3, 4), several[2] = {v, -v};
    uchar4 bytes = (uchar4)(1, 65, 200, 0);
    float3 three = v.zyx;
    long16 wide = (long16)((long8)(-1), 8, 9, 10, 11, 12, 13, 14, 1L << 40);
    pixel dot = {2 * v, 6}, *pointer = &dot;
    data[get_global_id(0)] = primes[1] + inner[2] + counters[0] + v.x;
}

constant int num_groups = 77;
