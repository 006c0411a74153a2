// The table that finds a virtual base is a constant, though Clang points to it as to private memory.
//! options -cl-std=CLC++2021
//! buffer out int [4]
//! expect out [5]
struct Base { int x; };
struct Derived : virtual Base {};
kernel void k(global int *out)
{
    Derived object;
    object.x = *out + 1;
    *out = object.x;
}
