/* A sampler. Constant once made. */
#pragma once

#include "runtime/context/context.h"

struct scl_sampler_modes {
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter, level_filter;
    float least_lod, greatest_lod;
};

struct _cl_sampler {
    struct scl_object object;
    cl_context context; /* Held. */
    struct scl_sampler_modes modes;
    uint64_t bits; /* The same, as a kernel receives them (abi/image.h). */
    struct scl_properties properties;
};

/* Copies the list. Returns NULL without memory. */
cl_sampler scl_sampler_create(cl_context context, struct scl_sampler_modes modes, struct scl_properties properties);

/* Modes that have the same effect as a sampler's bits. */
struct scl_sampler_modes scl_sampler_modes_of(uint64_t bits);
