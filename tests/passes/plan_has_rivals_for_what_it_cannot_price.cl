// LOWER: hot usable=64,1 step=vector/list-rivals
// Work-items that branch alike, and gather: without lanes, and with a load for each lane.
// CHECK: rival: gang=1,4,0 choices=0
// CHECK: rival: gang=1,1,0 choices=0
// CHECK: rival: gang=16,{{.}},0 choices=8
kernel void k(global uint *out, global const uint *table, int n)
{
    uint x = get_global_id(0);
    for (int i = 0; i < n; i++)
        x = table[x & 1023] + i;
    out[get_global_id(0)] = x;
}
