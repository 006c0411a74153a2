// LOWER: hot local=16,16,1
// CHECK: 1 x load: {{.*}}, or at fixed distances
kernel void k(global float *out, local const float *tile, int width)
{
    int x = get_local_id(0), y = get_local_id(1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x < width)
        out[y * width + x] = tile[x * 17 + y];
}
