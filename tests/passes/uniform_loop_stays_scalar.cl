// LOWER: local=16,1,1
// CHECK-LABEL: after merge
// CHECK-NOT: <16 x i1>
// CHECK: load float,
// CHECK: llvm.fma.v16f32
// CHECK-NOT: <16 x i1>
// CHECK-LABEL: after divisions
kernel void k(global float *data, global const float *terms, int count)
{
    float x = data[get_global_id(0)], sum = 0;
    for (int i = 0; i < count; i++)
        sum = sum * x + terms[i];
    data[get_global_id(0)] = sum;
}
