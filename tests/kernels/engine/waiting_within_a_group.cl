// Work-items wait for their neighbours in a gang, for later gangs, and across barriers.
//! kernel last_sets_a_flag
//! options -cl-std=CL3.0
//! global 300
//! local 300
//! buffer words int [0, 0]
//! expect words [1, 300]
//! again
//! kernel chain_runs_backwards
//! options -cl-std=CL3.0
//! global 70
//! local 70
//! buffer words int [0] * 71
//! expect words [70 - i for i in range(71)]
//! again
//! kernel lock_by_increments
//! options -cl-std=CL3.0
//! global 96
//! local 1
//! buffer words int [0, 0]
//! expect words [0, 96]
//! again
//! kernel few_tries_suffice
//! options -cl-std=CL3.0
//! global 64
//! local 64
//! buffer words int [0, 0]
//! expect words [0, 64]
//! again
//! kernel tickets_cross_barriers
//! options -cl-std=CL3.0
//! global 120
//! local 40
//! buffer out int [0] * 120
//! expect out [sum(range(120)) + 3 * (i % 40) for i in range(120)]
//! again
//! kernel plain_flag_behind_a_fence
//! options -cl-std=CL3.0
//! global 64
//! local 64
//! buffer words int [0, 0]
//! expect words [1, 64]
//! again
//! kernel philosophers
//! options -cl-std=CL3.0
//! global 40
//! local 40
//! buffer words int [0] * 6
//! expect words [0] * 5 + [40]
//! again
//! kernel mailbox
//! options -cl-std=CL3.0
//! global 20
//! local 20
//! buffer words int [0] * 3
//! expect words [0, 42, 20]
kernel void last_sets_a_flag(global atomic_int *words)
{
    if (get_global_id(0) < 299)
        while (!atomic_load(words))
            ;
    atomic_store(words, 1);
    atomic_fetch_add(words + 1, 1);
}

kernel void chain_runs_backwards(volatile global int *words)
{
    int me = get_global_id(0), before;
    while (!(before = words[me + 1]) && me < 69)
        ;
    words[me] = before + 1;
}

kernel void lock_by_increments(volatile global int *words)
{
    while (atomic_inc(words))
        ;
    words[1]++;
    atomic_xchg(words, 0);
}

kernel void few_tries_suffice(volatile global int *words)
{
    for (int tries = 0; tries < 100; tries++)
        if (atomic_cmpxchg(words, 0, 1) == 0) {
            words[1]++;
            atomic_xchg(words, 0);
            break;
        }
}

// Each reads another value from one address, keeps it over a barrier, and takes part in a scan afterwards.
kernel void tickets_cross_barriers(global int *out)
{
    local int lock, next;
    int tickets[3], places = 0;
    if (get_local_id(0) == 0)
        lock = next = 0;
    for (int round = 0; round < 3; round++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        while (atomic_xchg(&lock, 1))
            ;
        tickets[(round + get_local_id(0)) % 3] = next++;
        atomic_xchg(&lock, 0);
        places += work_group_scan_exclusive_add(1);
    }
    out[get_global_id(0)] = work_group_reduce_add(tickets[0] + tickets[1] + tickets[2]) + places;
}

kernel void plain_flag_behind_a_fence(global int *words)
{
    while (get_global_id(0) < 63 && !words[0])
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    words[0] = 1;
    atomic_inc(words + 1);
}

// In lockstep, each would take one fork and put it down again for ever.
kernel void philosophers(volatile global int *words)
{
    int left = get_global_id(0) % 5, right = (left + 1) % 5;
    for (;;) {
        while (atomic_cmpxchg(words + left, 0, 1))
            ;
        if (!atomic_cmpxchg(words + right, 0, 1))
            break;
        atomic_xchg(words + left, 0);
    }
    atomic_inc(words + 5);
    atomic_xchg(words + left, 0);
    atomic_xchg(words + right, 0);
}

// In lockstep, the first lane would win the lock every time.
kernel void mailbox(volatile global int *words)
{
    for (bool done = false; !done;)
        if (!atomic_xchg(words, 1)) {
            if (get_global_id(0) == 3)
                words[1] = 42;
            done = words[1];
            words[2] += done;
            atomic_xchg(words, 0);
        }
}
