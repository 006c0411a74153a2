// A function leaves the address of its own parameter behind.
//! buffer out int [0]
//! prints ""
typedef struct { private int *at; } cursor;
void aim(cursor *c, int value)
{
    c->at = &value;
}
kernel void k(global int *out)
{
    cursor c;
    aim(&c, 3);
    *out = *c.at; //! reports uninitialized from 'value'
}
