/* The memory objects of a checked launch. Each function that returns a bool gives false without memory. */
#pragma once

#include "runtime/check/state.h"

bool scl_memory_objects_describe(struct scl_launch_state *launch);
void scl_memory_objects_finish(struct scl_launch_state *launch);

/* Gives a thread its own, with the local and private ones placed. */
bool scl_memory_objects_place(struct scl_thread_state *thread);

/* The image whose views these are, or NULL. Like scl_host_check_find, it may move the thread's objects. */
const struct scl_memory_object *scl_memory_objects_find_image(struct scl_thread_state *thread,
                                                              const struct scl_image_view *views);
