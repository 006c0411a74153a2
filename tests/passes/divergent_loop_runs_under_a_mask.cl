// LOWER: avx2 local=8,1,1
// CHECK-LABEL: after divisions
// CHECK: phi <8 x i1>
// CHECK-LABEL: after widen-masks
// CHECK-NOT: phi <8 x i1>
// CHECK: bitcast <8 x i1> {{.*}} to i8
// CHECK-NOT: phi <8 x i1>
// CHECK-LABEL: after export-code
kernel void k(global int *data)
{
    int n = data[get_global_id(0)], steps = 0;
    for (; n > 1; steps++)
        n = n & 1 ? 3 * n + 1 : n / 2;
    data[get_global_id(0)] = steps;
}
