// LOWER: local=16,1,1
// CHECK: 1 x load of 3 fields: gathered as 4-byte words
// CHECK-LABEL: after widen
// CHECK: llvm.masked.gather.v16i32
// CHECK-LABEL: after registers
kernel void k(global uint *out, global const uchar *in, global const int *at)
{
    uchar3 pixel = vload3(0, in + at[get_global_id(0)]);
    out[get_global_id(0)] = pixel.x + pixel.y * pixel.z;
}
