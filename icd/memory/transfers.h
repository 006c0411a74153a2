/* The copies and fills that both queues and command buffers take.
 *
 * Each checks the arguments of the entry point of a like name against the call's context, and returns the command. It
 * returns NULL after a refusal, or without memory.
 */
#pragma once

#include "icd/memory/region.h"

struct scl_command *scl_transfers_copy_buffer(struct scl_call *call, cl_mem src_buffer, cl_mem dst_buffer,
                                              size_t src_offset, size_t dst_offset, size_t size);
struct scl_command *scl_transfers_copy_rectangle(struct scl_call *call, cl_mem src_buffer, cl_mem dst_buffer,
                                                 struct scl_region_end source, struct scl_region_end destination,
                                                 const size_t *region);
struct scl_command *scl_transfers_fill_buffer(struct scl_call *call, cl_mem buffer, const void *pattern,
                                              size_t pattern_size, size_t offset, size_t size);

struct scl_command *scl_transfers_copy_image(struct scl_call *call, cl_mem src_image, cl_mem dst_image,
                                             const size_t *src_origin, const size_t *dst_origin, const size_t *region);
struct scl_command *scl_transfers_copy_image_to_buffer(struct scl_call *call, cl_mem src_image, cl_mem dst_buffer,
                                                       const size_t *src_origin, const size_t *region,
                                                       size_t dst_offset);
struct scl_command *scl_transfers_copy_buffer_to_image(struct scl_call *call, cl_mem src_buffer, cl_mem dst_image,
                                                       size_t src_offset, const size_t *dst_origin,
                                                       const size_t *region);
struct scl_command *scl_transfers_fill_image(struct scl_call *call, cl_mem image, const void *fill_color,
                                             const size_t *origin, const size_t *region);

struct scl_command *scl_transfers_copy_memory(struct scl_call *call, void *dst_ptr, const void *src_ptr, size_t size);
struct scl_command *scl_transfers_fill_memory(struct scl_call *call, void *dst_ptr, const void *pattern,
                                              size_t pattern_size, size_t size);
