// One work-item's trap fails the launch, and not the process.
//! global 256
//! value culprit int 256
//! prints ""
//! again
//! global 256
//! value culprit int 77
//! faults
kernel void k(int culprit)
{
    if (get_global_id(0) == culprit)
        __builtin_trap();
}
