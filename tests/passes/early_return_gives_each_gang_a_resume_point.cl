// LOWER:
// CHECK-LABEL: after make-group
// CHECK: {{^round:}}
// CHECK: switch i32
// CHECK-LABEL: after accumulations
kernel void k(global int *out, local int *cells, int count)
{
    int me = get_local_id(0);
    if (me >= count)
        return;
    cells[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = cells[0];
}
