/* Remembers where each object was made and last released, and finds the use of a handle after that. Each function does
 * nothing unless the checker is on. `name` is the call's. Thread-safe. */
#pragma once

#include "runtime/launch/kernel.h"

/* The application gets a reference to a new object, if `handle` is one. */
void scl_handles_create(void *handle, const char *name);

/* A query answers with `handle`, which may be any value. Until its next release it may be used without a reference. */
void scl_handles_reply(void *handle);

/* A callback is given the object, and may use it without a reference. */
void scl_handles_trust(struct scl_object *object);

/* A call is given `handle`, which may be any value, for an object of this kind. */
void scl_handles_use(const void *handle, enum scl_kind kind, const char *name);
void scl_handles_use_arguments(cl_kernel kernel, const char *name);

/* Comes before the release. */
void scl_handles_release(struct scl_object *object, const char *name);

/* The call that made an object which has not been released, or 0. */
uint32_t scl_handles_origin(const struct scl_object *object);

const char *scl_handles_noun(enum scl_kind kind);
