// One loop draws tickets, and one gives up early when another group has found something.
//! options -cl-std=CL3.0
//! global 64
//! local 16
//! buffer words int [0] * 3
//! expect words [164, 100, 1]
kernel void k(global atomic_int *words)
{
    while (atomic_fetch_add(words, 1) < 100)
        atomic_fetch_add(words + 1, 1);
    for (int i = 0; i < 50 && !atomic_load(words + 2); i++)
        ;
    atomic_store(words + 2, 1);
}
