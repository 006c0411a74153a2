// LOWER: hot long-walks local=128,1,1 step=vector/plan-bodies
// CHECK-DAG: 1 x load: consecutive, with a prefetch
// CHECK-DAG: 1 x store: consecutive, with a prefetch
kernel void k(global float *out, global const float *in, long count)
{
    for (long i = get_global_id(0); i < count; i += get_global_size(0))
        out[i] = 2 * in[i];
}
