// A variable in a loop does not keep the value of the trip before.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    for (int trip = 0; trip < 2; trip++) {
        int kept[2];
        if (trip == 0)
            kept[get_global_id(0) & 1] = 1;
        out[get_global_id(0)] = abs(kept[get_global_id(0) & 1]); //! reports uninitialized from 'kept'
    }
}
