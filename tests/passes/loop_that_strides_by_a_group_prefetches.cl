// LOWER: hot uncached usable=64,1 local=256,1,1 step=vector/plan-bodies
// CHECK: load: consecutive{{.*}}, with a prefetch
kernel void k(global float *sums, global const float *terms, global const int *starts)
{
    float sum = 0;
    for (int i = starts[get_group_id(0)] + get_local_id(0); i < starts[get_group_id(0) + 1]; i += 256)
        sum += terms[i];
    sums[get_global_id(0)] = sum;
}
