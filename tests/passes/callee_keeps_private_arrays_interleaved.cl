// LOWER: local=16,1,1 step=vector/merge
// CHECK-NOT: per-lane escape
// CHECK-NOT: {{gather|scatter}}
// CHECK: define internal void @cl.multiply.gang(
// CHECK-NOT: {{gather|scatter|define}}
// CHECK: mul <16 x i32>
// CHECK-NOT: {{gather|scatter|define.*gang}}
typedef struct { uint limbs[8]; } number;
#define LIMB(i) product->limbs[i] = a->limbs[i] * b.limbs[7 - i] + get_global_id(0);
__attribute__((noinline)) void multiply(number *product, const number *a, number b)
{
    LIMB(0) LIMB(1) LIMB(2) LIMB(3) LIMB(4) LIMB(5) LIMB(6) LIMB(7)
}

kernel void k(global uint *data)
{
    number a = {{data[get_global_id(0)], 2, 3}}, square, cube;
    multiply(&square, &a, a);
    multiply(&cube, &square, a);
    data[get_global_id(0)] = cube.limbs[0];
}
