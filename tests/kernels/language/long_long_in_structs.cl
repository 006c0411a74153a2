// A member of 128 bits lies where Clang says, even if that is not a multiple of 16.
//! buffer words int range(64)
//! buffer out int [0] * 4
//! expect out [20, 14, 5, 48]
typedef struct {
    long a;
    long long b;
    int c;
} natural;

#pragma pack(8)
typedef struct {
    long a;
    long long b;
    int c;
} tight;

constant tight table[] = {{0, 1, 2}, {3, 4, 5}};

kernel void k(global int *words, global int *out)
{
    int one = words[1];
    out[0] = ((global natural *)words)[one].c;
    out[1] = ((global tight *)words)[one].c;
    out[2] = ((constant int *)table)[14 * one];
    out[3] = sizeof(natural);
}
