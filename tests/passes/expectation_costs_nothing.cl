// LOWER: local=16,1,1
// CHECK-LABEL: after merge
// CHECK-NOT: call i64 @llvm.expect
// CHECK: <16 x float>
// CHECK-NOT: call i64 @llvm.expect
// CHECK-LABEL: after divisions
kernel void k(global float *data)
{
    if (__builtin_expect(data[get_global_id(0)] < 0, 0))
        data[get_global_id(0)] = 0;
}
