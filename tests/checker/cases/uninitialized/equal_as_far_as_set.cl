// The byte that is set agrees, so the others decide.
//! buffer out int [7]
//! prints ""
kernel void k(global int *out)
{
    int word[1];
    *(char *)word = 7;
    if (word[0] == *out) //! reports uninitialized decides a branch
        *out = 0;
}
