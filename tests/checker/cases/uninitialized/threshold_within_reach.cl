// The unset bits could take the word to either side.
//! buffer out int [0]
//! prints ""
kernel void k(global int *out)
{
    int fresh;
    if ((fresh & 0xff) < 200) //! reports uninitialized 'fresh'
        *out = 1;
}
