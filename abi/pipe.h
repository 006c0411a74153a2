/* A pipe's memory. This is both C and OpenCL C. */
#pragma once

#ifdef __OPENCL_C_VERSION__
typedef long int64_t;
typedef unsigned long uint64_t;
#else
#include <stdint.h>
#endif

/* The readers' side, or the writers'. Every field is changed by atomic operations only. */
struct scl_pipe_end {
    int64_t credit;     /* Packets that may be claimed. Briefly negative after a claim has failed. */
    uint64_t claimed;   /* Packets so far, which is the next one's position. */
    uint64_t finished;  /* How many of those have been copied. */
    uint64_t published; /* How many the other end has been credited with. */
    uint64_t padding[4];
};

/* A ring of slots follows, at SCL_PIPE_HEADER_BYTES. */
struct scl_pipe {
    struct scl_pipe_end ends[2]; /* The readers' is first. */
    uint64_t packet_bytes, max_packets;
    uint64_t slot_mask; /* There is a power of two of slots. */
};

#define SCL_PIPE_HEADER_BYTES 256
