// A constant exponent folds to multiplications, and an exponent known only at run time must agree with it.
//! global 512
//! buffer differences int [-1] * 512
//! buffer x float [random.uniform(0, 50) for i in range(512)]
//! value zero int 0
//! expect differences [0] * 512
#define DIFFERS(function, exponent) (function(x[i], exponent) != function(x[i], exponent + zero))

kernel void k(global int *differences, global const float *x, int zero)
{
    size_t i = get_global_id(0);
    differences[i] = DIFFERS(pow, 2.0f) + DIFFERS(pow, 7.0f) + DIFFERS(pow, -1.0f) + DIFFERS(pow, 0.5f) +
                     DIFFERS(pow, 2.2f) + DIFFERS(pown, 3) + DIFFERS(pown, 8) + DIFFERS(pown, -5);
}
