// LOWER: step=normalise/link-builtins
// CHECK: define {{.*}} @_Z3logDv8_f
// CHECK-NOT: extractelement
// CHECK: @llvm.vector.reduce.or.v8i1
// CHECK-NOT: extractelement
// CHECK: ret <8 x float>
kernel void k(global float8 *data)
{
    data[get_global_id(0)] = log(data[get_global_id(0)]);
}
