// LOWER:
// CHECK-LABEL: after make-group
// CHECK-NOT: {{call .*barrier|^round:}}
// CHECK-COUNT-2: {{^region[0-9]*:}}
// CHECK-NOT: {{call .*barrier|^round:}}
// CHECK-LABEL: after accumulations
kernel void k(global int *out, local int *cells, int rounds)
{
    int me = get_local_id(0);
    for (int i = 0; i < rounds; i++) {
        cells[me] += i;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[me] = cells[0];
}
