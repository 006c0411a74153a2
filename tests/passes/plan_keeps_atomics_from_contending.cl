// LOWER: hot usable=64,1
// CHECK: plan: 16x1,row, because it costs least
// CHECK: 16x2,row {{.*}} loses on memory
kernel void k(global int *bins, global const int *in, int n)
{
    for (int j = 0; j < n; j++)
        atomic_inc(bins + in[j * n + get_global_id(0)]);
}
