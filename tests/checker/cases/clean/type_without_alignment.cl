// The type of the cast says that any address will do.
//! buffer out uint [0, 0]
//! expect out [0x04030201, 0x05040302]
typedef uint loose __attribute__((aligned(1)));
kernel void k(global uint *out)
{
    uchar bytes[5] = {1, 2, 3, 4, 5};
    out[0] = *(loose *)bytes;
    out[1] = *(loose *)(bytes + 1);
}
