// A helper that promises distinct arrays is asked to shift one in place.
//! buffer out int [0] * 4
//! expect out [1, 1, 1, 1]
void shift(int count, private int *to, const private int *restrict from)
{
    for (int i = 0; i < count; i++) {
        int value = from[i]; //! reports access despite restrict
        to[i] = value; //! reports access
    }
}
kernel void k(global int *out)
{
    int row[4] = {1, 2, 3, 4};
    shift(3, row + 1, row);
    vstore4(vload4(0, row), 0, out);
}
