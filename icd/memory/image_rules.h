/* The formats and shapes that an image may have. Each check returns true, or refuses the call and returns false. */
#pragma once

#include "icd/base/call.h"
#include "runtime/memory/memory.h"

bool scl_image_is_type(cl_mem_object_type type);

/* Whether the profile has images of that format and type. */
bool scl_image_is_offered(uint32_t format, cl_mem_object_type type);

/* The greatest width, and height. */
uint64_t scl_image_side_limit(cl_mem_object_type type);

bool scl_image_check_format(struct scl_call *call, const cl_image_format *given, uint32_t *format);

/* These fill in the request, and come in this order. Its format is already there, or is 0 for any. */
bool scl_image_check_type(struct scl_call *call, const cl_image_desc *shape, struct scl_memory_request *request);
bool scl_image_check_parent(struct scl_call *call, const cl_image_desc *shape, struct scl_memory_request *request);
bool scl_image_check_size(struct scl_call *call, const cl_image_desc *shape, struct scl_memory_request *request);
bool scl_image_check_pitches(struct scl_call *call, const cl_image_desc *shape, struct scl_image_view *view,
                             cl_int refusal);
