// LOWER: hot local=16,1,1 step=vector/widen
// Only the row that the index can reach is loaded, and the whole matrix would need a gather.
// CHECK-NOT: call {{.*}}gather
// CHECK: call {{.*}} @llvm.x86.avx512.vpermi2var.d.512
// CHECK-NOT: call {{.*}}gather
constant uint rows[40][64] = {{1, 2}, {3, 4}, {5, 6}};
kernel void k(global uint *data)
{
    data[get_global_id(0)] = rows[1][data[get_global_id(0)] & 63];
}
