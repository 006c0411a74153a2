// A struct that is passed by value is reported by its name.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! value given int [0] * 5
//! prints ""
typedef struct { int values[4], count; } table;
kernel void k(global int *out, table given)
{
    out[get_global_id(0)] = given.values[get_global_id(0) % 5]; //! reports bounds an inner array of 'given'
}
