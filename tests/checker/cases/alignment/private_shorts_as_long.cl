// The array happens to be aligned here, but its type does not promise that.
//! buffer out long [0]
//! expect out [0x4000300020001]
kernel void k(global long *out)
{
    short parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = i + 1;
    *out = *(long *)parts; //! reports alignment needs an alignment of 8, more than is declared for 'parts'
}
