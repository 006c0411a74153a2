// LOWER: local=16,1,1
// CHECK: 1 x load of 4 fields: consecutive as 4-byte words
// CHECK-LABEL: after widen
// CHECK: load <16 x i32>
// CHECK-LABEL: after registers
kernel void k(global int *out, global const uchar4 *in)
{
    size_t i = get_global_id(0);
    uchar4 pixel = in[i];
    out[i] = pixel.x * pixel.y + pixel.z * pixel.w;
}
