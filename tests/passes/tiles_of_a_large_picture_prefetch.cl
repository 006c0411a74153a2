// LOWER: hot large-rows local=16,16,1
// The neighbours in a row share one prefetch.
// CHECK-DAG: 2 x load: consecutive if its guard passes, else {{.*}}gathered{{$}}
// CHECK-DAG: 1 x load: {{.*}}, with a prefetch
// CHECK-DAG: 1 x store: consecutive, with a prefetch
kernel void k(global float *out, global const float *in, int width)
{
    int x = get_global_id(0), row = get_global_id(1) * width;
    out[row + x] = in[row + max(x - 1, 0)] + in[row + min(x + 1, width)] + in[row + min(x + 2, width)];
}
