// A reservation that is too large fails without harming the others, and packets outside one are refused.
//! options -cl-std=CL3.0
//! kernel fill
//! global 32
//! local 32
//! pipe p 4 64
//! buffer out int [0] * 32
//! expect out [1] * 32
//! again
//! options -cl-std=CL3.0
//! kernel drain
//! global 64
//! local 64
//! pipe p 4 64
//! buffer out int [0] * 64
//! expect out [31 - i for i in range(32)] + [100] * 32
kernel void fill(write_only pipe int p, global int *out)
{
    int i = get_global_id(0), hundred = 100;
    reserve_id_t shared = work_group_reserve_write_pipe(p, 32);
    write_pipe(p, shared, 31 - i, &i);
    work_group_commit_write_pipe(p, shared);
    bool too_large = !is_valid_reserve_id(reserve_write_pipe(p, 33)) && !is_valid_reserve_id(CLK_NULL_RESERVE_ID);
    reserve_id_t own = reserve_write_pipe(p, 1);
    out[i] = too_large && is_valid_reserve_id(own) && write_pipe(p, own, 1, &i) < 0;
    write_pipe(p, own, 0, &hundred);
    commit_write_pipe(p, own);
}

kernel void drain(read_only pipe int p, global int *out)
{
    reserve_id_t id = sub_group_reserve_read_pipe(p, get_sub_group_size());
    read_pipe(p, id, get_sub_group_local_id(), out + get_global_id(0));
    sub_group_commit_read_pipe(p, id);
}
