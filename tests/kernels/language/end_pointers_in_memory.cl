// A pointer to the end of an array is kept in memory. Under the webcl profile its array is then found by address.
//! buffer out int [0] * 6
//! scratch 128
//! scratch 128
//! expect out range(1, 7)
constant int first[32] = {[31] = 1}, second[32] = {[31] = 2};

kernel void k(global int *out, local int *fifth, local int *sixth)
{
    local int third[32], fourth[32];
    third[31] = 3;
    fourth[31] = 4;
    fifth[31] = 5;
    sixth[31] = 6;
    constant int *constants[] = {first + 32, second + 32};
    local int *others[] = {third + 32, fourth + 32, fifth + 32, sixth + 32};
    for (int i = 0; i < 2; i++)
        out[i] = constants[i][-1];
    for (int i = 0; i < 4; i++)
        out[2 + i] = others[i][-1];
}
