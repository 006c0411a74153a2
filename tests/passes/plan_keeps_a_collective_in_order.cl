// LOWER: cl2 hot usable=64,8
// CHECK: 16x2,tile ruled out: a collective needs the work-items in order
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = work_group_scan_inclusive_add(in[i]);
}
