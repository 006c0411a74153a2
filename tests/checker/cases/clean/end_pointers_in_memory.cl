// A pointer to the end of an array still belongs to it after it has been through memory, whatever lies next to it.
//! options -cl-std=CL2.0
//! buffer out int [0] * 8
//! scratch 128
//! scratch 128
//! expect out range(1, 9)
constant int first[32] = {[31] = 1}, second[32] = {[31] = 2};
global int third[32] = {[31] = 3}, fourth[32] = {[31] = 4};

kernel void k(global int *out, local int *seventh, local int *eighth)
{
    local int fifth[32], sixth[32];
    fifth[31] = 5;
    sixth[31] = 6;
    seventh[31] = 7;
    eighth[31] = 8;
    constant int *constants[] = {first + 32, second + 32};
    int *others[] = {third + 32, fourth + 32, fifth + 32, sixth + 32, seventh + 32, eighth + 32};
    for (int i = 0; i < 2; i++)
        out[i] = constants[i][-1];
    for (int i = 0; i < 6; i++)
        out[2 + i] = others[i][-1];
}
