// The structs differ only in their last members.
//! global 32
//! local 16
//! buffer out int [0] * 100
//! prints ""
typedef struct { int words[100]; } block;
kernel void k(global int *out)
{
    block own;
    for (int i = 0; i < 100; i++)
        own.words[i] = i < 90 ? 0 : get_global_id(0);
    *(global block *)out = own; //! reports race
}
