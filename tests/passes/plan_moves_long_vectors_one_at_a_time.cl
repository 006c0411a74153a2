// LOWER: hot usable=64,1
// CHECK: plan: 1x1,row, because its long vectors stay whole
// CHECK-DAG: 1x2,row {{.*}} loses on code
// CHECK-DAG: 16x1,row {{.*}} loses on work
kernel void k(global float16 *out, global const float16 *in)
{
    size_t i = get_global_id(0);
    out[i] += in[i];
}
