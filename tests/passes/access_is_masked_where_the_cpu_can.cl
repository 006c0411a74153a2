// LOWER:
// CHECK: 1 x store: consecutive{{$}}
// CHECK-LABEL: after widen
// CHECK: call {{.*}} @llvm.masked.store
// CHECK-LABEL: after registers
kernel void k(global uchar *out)
{
    size_t i = get_global_id(0);
    out[i] = i;
}
