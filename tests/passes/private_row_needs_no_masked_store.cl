// LOWER: avx2 step=vector/widen
// CHECK-NOT: call {{.*}}@llvm.masked.store.v8i16
// CHECK-NOT: store i16
// CHECK: select <8 x i1> {{.*}}, <8 x i16>
// CHECK-NOT: store i16
kernel void k(global int *p, int n)
{
    short counts[100];
    for (int i = 0; i < n; i++)
        counts[i] = i * 3;
    for (int i = 0; i < n; i++)
        if (p[get_global_id(0)] > i * i)
            counts[i] = i;
    p[get_global_id(0)] = counts[n / 2];
}
