/* What a launch needs in order to enqueue children, and what a child owes when it finishes. */
#pragma once

#include "abi/kernel.h"
#include "runtime/program/kernel_info.h"

struct scl_device_enqueue {
    const struct scl_command *command; /* The launch, which has this in it. */
    struct scl_module *module;
    cl_command_queue default_queue; /* Held, or NULL. */
    /* Of a child. Its ancestors outlast it, and hold all else that it can reach. */
    cl_command_queue queue;
    uint64_t queue_bytes;
    void *literal;
};

/* Accepts zeros. */
void scl_device_enqueue_finish(struct scl_device_enqueue *enqueue);
