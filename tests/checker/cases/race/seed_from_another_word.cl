// What the loop expects comes from the neighbour's word, so no failure corrects it.
//! global 2
//! buffer words int [0, 0]
//! prints ""
kernel void k(global int *words)
{
    int me = get_global_id(0), old = words[1 - me]; //! reports race
    for (int i = 0; i < 2; i++)
        atomic_cmpxchg(words + me, i ? old : 0, 5); //! reports race
}
