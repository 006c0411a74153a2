// LOWER: hot gang=16,1,0
// CHECK-LABEL: after registers
// CHECK: define internal void @scl.gang
// CHECK: masked.store
// CHECK: define internal i1 @scl.whole_gang
// CHECK-NOT: call {{.*}}masked
// CHECK: store <16 x i32>
// CHECK-LABEL: after make-group
kernel void k(global int *out, int count)
{
    int i = get_global_id(0);
    if (i < count)
        out[i] = i;
}
