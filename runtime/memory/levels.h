/* Where the mipmap levels of an image lie. They follow each other without gaps, the finest first. */
#pragma once

#include "abi/image.h"
#include "runtime/base/opencl.h"

/* Gives the view the least pitches that its size allows. */
void scl_levels_pack(struct scl_image_view *view);

/* How many levels it takes to reach a single texel. */
uint32_t scl_levels_most(struct scl_image_view finest, cl_mem_object_type type);

/* Returns the bytes of all the levels. `levels` is NULL, or has room for their views. */
size_t scl_levels_lay_out(struct scl_image_view finest, cl_mem_object_type type, struct scl_image_view *levels);
