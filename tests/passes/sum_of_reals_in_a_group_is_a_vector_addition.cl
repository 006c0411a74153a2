// LOWER: cl2 local=64,1,1 step=vector/widen
// CHECK-NOT: per-lane escape
// CHECK: fadd <16 x float>
kernel void k(global float *data)
{
    data[get_global_id(0)] = work_group_reduce_add(work_group_reduce_max(data[get_global_id(0)]));
}
