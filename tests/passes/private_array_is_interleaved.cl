// LOWER: local=16,1,1
// CHECK-LABEL: after spread-privates
// CHECK: alloca [6400 x i8]
// CHECK-LABEL: after merge
// CHECK-NOT: {{gather|scatter}}
// CHECK-LABEL: after divisions
kernel void k(global int *data, int at)
{
    int powers[100], x = data[get_global_id(0)];
    for (int i = 0; i < 100; i++)
        powers[i] = x *= 3;
    data[get_global_id(0)] = powers[at];
}
