// LOWER: avx2 step=vector/registers
// CHECK-DAG: store <8 x float>
// CHECK-DAG: call void @llvm.masked.store.v8f32
kernel void k(global float *p)
{
    float x = p[get_global_id(0)];
    if (x > 1)
        p[get_global_id(0)] = x * 3;
}
