// The mask replaces seven bits of the eight that are kept.
//! buffer out uint [0]
//! prints ""
kernel void k(global uint *out)
{
    uint fresh[1];
    *out = bitselect(fresh[0], *out, 0x7fu) & 0xff; //! reports uninitialized from 'fresh'
}
