// LOWER: local=16,1,1 step=backend/convert-longs
// CHECK-NOT: trunc {{.*}}<16 x i64>
// CHECK: shufflevector <16 x i32> {{.*}} <i32 1, i32 3, i32 5,
kernel void k(global uint *out, global const ulong *in)
{
    out[get_global_id(0)] = in[get_global_id(0)] * 6364136223846793005UL >> 32;
}
