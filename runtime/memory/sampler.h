/* A sampler. Constant once made. */
#pragma once

#include "runtime/context.h"

struct _cl_sampler {
    struct scl_object object;
    cl_context context; /* Held. */
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    uint32_t bits; /* The same three, as the CLK_* bits that a kernel receives. */
    struct scl_properties properties;
};

/* Copies the list. Returns NULL without memory. */
cl_sampler scl_sampler_create(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                              cl_filter_mode filter, struct scl_properties properties);
