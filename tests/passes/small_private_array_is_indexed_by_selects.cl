// LOWER: hot local=16,1,1 step=vector/merge
// CHECK-NOT: {{gather|scatter|alloca}}
// CHECK: select <16 x i1>
// CHECK-NOT: {{gather|scatter|alloca}}
kernel void k(global int *data)
{
    int x = data[get_global_id(0)], counts[4] = {x, 2, 3, 4};
    counts[x & 3] += 5;
    data[get_global_id(0)] = counts[x >> 2 & 3];
}
