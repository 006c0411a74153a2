/* Makes and shares recordings. */
#include "runtime/replay/recording.h"

static void finish_parts(struct scl_command *command, const struct scl_dispatch *dispatch)
{
    /* As for a command that never ran, since it has no time to report. */
    if (command)
        command->hooks->finish(command, CL_INVALID_OPERATION);
    if (dispatch->kernel)
        scl_object_release(&dispatch->kernel->object);
}

struct scl_recorded *scl_recorded_create(struct scl_command *command, const struct scl_dispatch *dispatch)
{
    struct scl_recorded *recorded = malloc(sizeof *recorded);
    if (!recorded) {
        finish_parts(command, dispatch);
        return NULL;
    }
    *recorded =
        (struct scl_recorded){.references = 1, .command = command, .dispatch = *dispatch, .cost_ns = SCL_COST_UNKNOWN};
    return recorded;
}

void scl_recorded_release(struct scl_recorded *recorded)
{
    if (atomic_fetch_sub_explicit(&recorded->references, 1, memory_order_acq_rel) != 1)
        return;
    finish_parts(recorded->command, &recorded->dispatch);
    free(recorded);
}

static bool reserve(struct scl_recording *recording, size_t capacity)
{
    struct scl_recorded **commands = reallocarray(recording->commands, capacity, sizeof(struct scl_recorded *));
    if (!commands)
        return false;
    recording->commands = commands;
    recording->capacity = capacity;
    return true;
}

struct scl_recording *scl_recording_create(const struct scl_recording *original)
{
    size_t count = original ? original->count : 0;
    struct scl_recording *recording = calloc(1, sizeof *recording);
    if (recording && original && original->script.size)
        scl_record_append(&recording->script, scl_record_bytes(&original->script));
    if (!recording || recording->script.failed || !reserve(recording, count + 1)) {
        free(recording ? recording->script.data : NULL);
        free(recording);
        return NULL;
    }
    recording->references = 1;
    recording->count = count;
    for (size_t i = 0; i < count; i++) {
        recording->commands[i] = original->commands[i];
        atomic_fetch_add_explicit(&original->commands[i]->references, 1, memory_order_relaxed);
    }
    return recording;
}

struct scl_recording *scl_recording_retain(struct scl_recording *recording)
{
    atomic_fetch_add_explicit(&recording->references, 1, memory_order_relaxed);
    return recording;
}

void scl_recording_release(struct scl_recording *recording)
{
    if (!recording || atomic_fetch_sub_explicit(&recording->references, 1, memory_order_acq_rel) != 1)
        return;
    for (size_t i = 0; i < recording->count; i++)
        scl_recorded_release(recording->commands[i]);
    free(recording->commands);
    free(recording->script.data);
    free(recording);
}

bool scl_recording_append(struct scl_recording *recording, struct scl_recorded *recorded)
{
    if (recording->count == recording->capacity && !reserve(recording, recording->capacity * 2))
        return false;
    recording->commands[recording->count++] = recorded;
    return true;
}

bool scl_recording_is_complete(const struct scl_recording *recording)
{
    for (size_t i = 0; i < recording->count; i++)
        if (!recording->commands[i]->command)
            return false;
    return true;
}
