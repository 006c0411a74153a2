// A pipe takes as many packets as it has room for, and gives each back once, also after wrapping round.
//! options -cl-std=CL3.0
//! kernel fill
//! global 40
//! local 40
//! pipe p 8 25
//! buffer out int [0] * 3
//! expect out [25, 25, 25]
//! again
//! options -cl-std=CL3.0
//! kernel drain
//! global 30
//! local 30
//! pipe p 8 25
//! buffer out int [0] * 30
//! expect out [i * i + 1 if i < 25 else 0 for i in range(29)] + [5]
//! again
//! options -cl-std=CL3.0
//! kernel fill
//! global 40
//! local 40
//! pipe p 8 25
//! buffer out int [0] * 3
//! expect out [25, 25, 25]
//! again
//! options -cl-std=CL3.0
//! kernel drain
//! global 30
//! local 30
//! pipe p 8 25
//! buffer out int [0] * 30
//! expect out [i * i + 1 if i < 25 else 0 for i in range(29)] + [5]
kernel void fill(write_only pipe int2 p, global int *out)
{
    int i = get_global_id(0);
    int2 packet = {i, i};
    out[0] = work_group_reduce_add(write_pipe(p, &packet) == 0);
    out[1] = get_pipe_num_packets(p);
    out[2] = get_pipe_max_packets(p);
}

kernel void drain(read_only pipe int2 p, global int *out)
{
    int2 packet;
    if (read_pipe(p, &packet) == 0)
        atomic_add(out + packet.x, packet.x * packet.y + 1);
    else
        atomic_inc(out + 29);
}
