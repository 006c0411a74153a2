// Code that never reaches the kernel's end must not run after all the work-items have returned.
//! global 64
//! buffer data int range(64)
//! buffer flag int [0]
//! expect data [i + 1 for i in range(64)]
//! expect flag [0]
//! again
//! kernel returns_first
//! global 64
//! buffer data int range(64)
//! buffer flag int [0]
//! expect flag [0]
kernel void k(global int *data, volatile global int *flag)
{
    int i = get_global_id(0);
    if (data[i] < 0) {
        *flag = 1;
        while (true) {
        }
    }
    data[i]++;
}

kernel void returns_first(global int *data, global int *flag)
{
    if (data[get_global_id(0)] < 1000)
        return;
    *flag = 1;
    while (true) {
    }
}
