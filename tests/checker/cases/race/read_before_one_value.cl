// All store one value, but the first work-item looks at the old one beforehand.
//! global 16
//! local 16
//! buffer flag int [0]
//! buffer before int [9]
//! prints ""
kernel void k(global int *flag, global int *before)
{
    if (get_global_id(0) == 0)
        *before = *flag; //! reports race
    *flag = 1; //! reports race races with a read
}
