// A pointer that was made from one array is kept in memory while it points into another.
//! buffer out int [0]
//! prints ""
kernel void k(global int *out)
{
    local int first[8], second[8];
    second[2] = 1;
    local int *rows[2] = {first, first + (second - first) + 2};
    *out = *rows[get_global_size(0)]; //! reports bounds 'first'
}
