// Overlapping stores agree on every byte: as scalars, vectors, a fill and a copy.
//! global 32
//! local 16
//! buffer out int [1] * 48
//! expect out [0] * 40 + [7] * 8
typedef struct { int words[8]; } block;
kernel void k(global int *out)
{
    int me = get_global_id(0);
    vstore4((int4)0, 0, out + me); //! reports benign-race
    ((global long *)out)[me % 20] = 0; //! reports benign-race
    block sevens;
    for (int i = 0; i < 8; i++)
        sevens.words[i] = 7;
    if (me % 3 == 0)
        *(global block *)(out + 40) = sevens; //! reports benign-race
    else if (me % 3 == 1)
        __builtin_memset(out + 4, 0, 64); //! reports benign-race
    else
        out[40 + me % 8] = 7; //! reports benign-race
}
