// LOWER: avx2 step=backend/widen-masks
// CHECK-NOT: {{and|or|xor}} <8 x i1>
// CHECK: and <8 x i32>
// CHECK-NOT: {{and|or|xor}} <8 x i1>
kernel void k(global float *p, global float *q)
{
    float x = p[get_global_id(0)];
    if (x > 1 && q[get_global_id(0)] < x)
        p[get_global_id(0)] = 0;
}
