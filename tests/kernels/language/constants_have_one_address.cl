// Every kernel of a program, and every variant of a kernel, agrees on where a constant is.
//! kernel keep
//! options -cl-std=CL2.0
//! buffer out long [0]
//! expect out [20]
//! again
//! kernel compare
//! options -cl-std=CL2.0
//! buffer out long [0] * 5
//! expect out [1, 20, 1, 1, 2]
//! again
//! kernel compare
//! options -cl-std=CL2.0
//! global 4 4
//! local 2 2
//! offset 4000000000 0
//! buffer out long [0] * 5
//! expect out [1, 20, 1, 1, 2]
constant int table[4] = {10, 20, 30, 40};
constant int *constant third = table + 2;
constant int *global cursor;
constant char *global text;
global ulong number;

constant char *name(void)
{
    return "name";
}

kernel void keep(global long *out)
{
    cursor = table + 1;
    *out = *cursor;
    text = name();
    number = (ulong)&third;
}

kernel void compare(global long *out)
{
    out[0] = cursor - table;
    out[1] = *cursor;
    out[2] = text == name();
    out[3] = number == (ulong)&third;
    out[4] = *(constant int *constant *)number - table;
}
