// The loop reads the word again each time, and spells out its address twice.
//! global 32
//! local 16
//! buffer products int [1, 1]
//! expect products [65536] * 2
kernel void k(global int *products)
{
    int old;
    do
        old = products[get_global_id(0) % 2]; //! reports benign-race seeds
    while (atomic_cmpxchg(&products[get_global_id(0) % 2], old, 2 * old) != old); //! reports benign-race
}
