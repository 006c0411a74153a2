// A virtual base needs a table of offsets, and no information about types.
//! options -cl-std=CLC++2021
//! buffer out int 7
//! expect out 8
struct Base {
    int x;
};
struct Left : virtual Base {};
struct Right : virtual Base {};
struct Both : Left, Right {};

kernel void k(global int *out)
{
    Both both;
    both.x = *out + 1;
    *out = static_cast<Right &>(both).x;
}
