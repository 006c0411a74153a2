// LOWER: hot usable=64,8
// CHECK: one work-item at a time, because its loops do little but walk rows
// CHECK-LABEL: after widen
// CHECK-NOT: @scl.gang
// CHECK-LABEL: after make-group
kernel void k(global int *degrees, global const int *first_edges, global const int *targets, global const int *weights)
{
    size_t node = get_global_id(0);
    int sum = 0;
    for (int edge = first_edges[node]; edge < first_edges[node + 1]; edge++)
        sum += weights[targets[edge]];
    degrees[node] = sum;
}
