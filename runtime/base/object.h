/* What every handle points to: its kind, its two reference counts, and the pool that it lives in.
 *
 * Pools are never unmapped and reuse a slot late, so a released handle stays safe to read and is seen to be dead.
 * The application retains and releases; the driver holds and drops. An object dies when both counts are zero.
 * Every function here is thread-safe.
 */
#pragma once

#include "runtime/base/fork.h"
#include "runtime/base/opencl.h"

#include <stdatomic.h>

enum scl_kind {
    SCL_KIND_PLATFORM,
    SCL_KIND_DEVICE,
    SCL_KIND_CONTEXT,
    SCL_KIND_QUEUE,
    SCL_KIND_MEMORY,
    SCL_KIND_SAMPLER,
    SCL_KIND_PROGRAM,
    SCL_KIND_KERNEL,
    SCL_KIND_EVENT,
    SCL_KIND_SEMAPHORE,
    SCL_KIND_COMMAND_BUFFER,
    SCL_KIND_MUTABLE_COMMAND,
    SCL_KIND_COUNT,
};

/* The first member of everything that an application can hold a handle to. */
struct scl_object {
    const void *dispatch;    /* The ICD loader reads this through the handle. */
    _Atomic uint64_t counts; /* The application's references and ours, a half each, so that one step sees both. */
    _Atomic uint64_t serial; /* Differs for each object that a slot has held. Written before `counts` leaves zero. */
    union {
        void (*destroy)(struct scl_object *); /* Frees what the object owns. Runs once, on any thread, unlocked. */
        struct scl_object *next_free;         /* Guarded by the pool's lock. */
    };
    enum scl_kind kind;
    _Atomic uint32_t call; /* It starts as 0, belongs to the checker, and outlasts the object. */
};

/* What new objects get as their `dispatch`. The API layer sets it before anything is created. */
extern const void *scl_object_dispatch;

/* Returns a zeroed object with one reference of the application's, or NULL without memory. All the objects of a kind
 * have the same `bytes`. The pool takes the slot back after `destroy`, which may be NULL. */
void *scl_object_create(enum scl_kind kind, size_t bytes, void (*destroy)(struct scl_object *));

/* The same, but the one reference is the driver's. */
void *scl_object_create_held(enum scl_kind kind, size_t bytes, void (*destroy)(struct scl_object *));

/* Whether `handle`, which may be any value, is a live object of this kind. In a child process, what the parent
 * created is not, apart from the platform and the devices. */
bool scl_object_is(const void *handle, enum scl_kind kind);

/* The same, but it may have died since, as long as no other has its slot. */
bool scl_object_has_been(const void *handle, enum scl_kind kind);

void scl_object_retain(struct scl_object *object);

/* Returns false, and changes nothing, if the application has no reference left. */
bool scl_object_release(struct scl_object *object);

/* The application's count. */
cl_uint scl_object_references(const struct scl_object *object);

void scl_object_hold(struct scl_object *object);
void scl_object_drop(struct scl_object *object);

/* Holds an object that was remembered without a reference, along with its serial. Returns false if it has died. */
bool scl_object_try_hold(struct scl_object *object, uint64_t serial);

/* Calls `visit`, under the pool's lock, for each object of this process that the application has a reference to. */
void scl_object_visit_unreleased(enum scl_kind kind, void (*visit)(struct scl_object *, void *), void *argument);

/* The callbacks that the application wants when an object dies. Zeroed, it is empty. */
struct scl_destructors {
    _Atomic(struct scl_destructor *) newest; /* Pushed by compare-and-swap. */
};

struct scl_destructor {
    struct scl_destructor *older;
    void (*function)(void); /* The object's owner casts it back to its own type. */
    void *user_data;
};

/* Returns false without memory. */
bool scl_destructors_push(struct scl_destructors *destructors, void (*function)(void), void *user_data);

/* Removes the newest callback into `*destructor`, or returns false. Only for an object's `destroy`. */
bool scl_destructors_pop(struct scl_destructors *destructors, struct scl_destructor *destructor);

extern const struct scl_fork_handlers scl_object_fork_handlers;
