/* Has one variant of a kernel generated, and loads it. */
#include "runtime/code/variant.h"

#include "runtime/context/context.h"
#include "runtime/loader/announce.h"
#include "runtime/host/failure.h"
#include "runtime/base/log.h"
#include "runtime/process/scratch.h"
#include "runtime/process/stack.h"
#include "runtime/jobs/job.h"
#include "runtime/base/settings.h"

#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t used_bytes(const struct scl_variant *variant)
{
    return offsetof(struct scl_variant, known) + variant->known_count * sizeof *variant->known;
}

struct scl_routine *scl_routine_find(struct scl_definition *definition, const struct scl_variant *variant)
{
    struct scl_routine *routine = atomic_load_explicit(&definition->routines, memory_order_acquire);
    while (routine && memcmp(&routine->variant, variant, used_bytes(variant)) != 0)
        routine = routine->next;
    return routine;
}

struct scl_routine *scl_routine_get(struct scl_definition *definition, const struct scl_variant *variant)
{
    struct scl_routine *routine = scl_routine_find(definition, variant);
    if (routine)
        return routine;
    pthread_mutex_lock(&definition->module->lock);
    routine = scl_routine_find(definition, variant);
    if (!routine) {
        routine = malloc(sizeof *routine);
        if (routine) {
            *routine = (struct scl_routine){
                .next = definition->routines, .definition = definition, .making = PTHREAD_MUTEX_INITIALIZER};
            memcpy(&routine->variant, variant, used_bytes(variant));
            atomic_store_explicit(&definition->routines, routine, memory_order_release);
        }
    }
    pthread_mutex_unlock(&definition->module->lock);
    return routine;
}

size_t scl_routine_stack_bytes(const struct scl_definition *definition)
{
    size_t most = 0;
    for (const struct scl_routine *routine = definition->routines; routine; routine = routine->next)
        if (atomic_load_explicit(&routine->is_ready, memory_order_acquire))
            most = MAX(most, scl_worker_stack_bytes(routine->loaded.code));
    return most ? most : SCL_STACK_ANY;
}

void scl_routine_destroy(struct scl_routine *routine)
{
    scl_scratch_trim();
    scl_loader_unload(&routine->loaded);
    free(routine->untold.data);
    free(routine);
}

/* The name may come from a program binary, so only what an identifier can hold goes into the path. */
static void dump(const char *kernel, unsigned number, const char *suffix, struct scl_bytes bytes)
{
    char *path;
    int length = (int)strcspn(kernel, "/.");
    if (!bytes.data || asprintf(&path, "%s/%.*s.%d.%u.%s", scl_settings()->dump, length < 100 ? length : 100, kernel,
                                getpid(), number, suffix) < 0)
        return;
    mkdir(scl_settings()->dump, 0777);
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    written = file && fclose(file) == 0 && written;
    scl_log(written ? SCL_LOG_DEBUG : SCL_LOG_ALWAYS, written ? "wrote %s" : "SOFTCL_DUMP: cannot write %s", path);
    free(path);
}

static void log_lines(const char *kernel, const char *prefix, const char *text)
{
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        scl_log(SCL_LOG_INFO, "kernel %s: %s%.*s", kernel, prefix, (int)length, text);
    }
}

static cl_int generate(const struct scl_definition *definition, const struct scl_variant *variant,
                       struct scl_record *result)
{
    const struct scl_bytes bitcode = scl_module_bitcode(definition->module);
    struct scl_record job = {0};
    scl_record_add_number(&job, SCL_TAG_KIND, SCL_JOB_GENERATE);
    scl_record_add_text(&job, SCL_TAG_NAME, definition->name);
    scl_record_add(&job, SCL_TAG_VARIANT, variant, sizeof *variant);
    scl_record_add(&job, SCL_TAG_CPU, &scl_machine()->processor.cpu, sizeof(struct scl_cpu));
    scl_record_add_number(&job, SCL_TAG_DUMP, scl_settings()->dump != NULL);
    scl_record_add_number(&job, SCL_TAG_VERIFY, scl_settings()->verify || scl_settings()->dump);
    scl_record_add(&job, SCL_TAG_BITCODE, bitcode.data, bitcode.size);
    cl_int status = scl_job_run(&job, result);
    free(job.data);

    log_lines(definition->name, "", scl_record_text(scl_record_bytes(result), SCL_TAG_REMARKS));
    if (scl_settings()->dump) {
        static atomic_uint dump_count; /* Only makes names differ. */
        unsigned number = atomic_fetch_add(&dump_count, 1);
        dump(definition->name, number, "ll", scl_record_find(scl_record_bytes(result), SCL_TAG_DUMP));
        dump(definition->name, number, "o", scl_record_find(scl_record_bytes(result), SCL_TAG_OBJECT));
    }
    return status;
}

/* Adds the reason for a failure to `log`. Returns CL_BUILD_PROGRAM_FAILURE only if another try would fail too. */
static cl_int make_with_engine(struct scl_routine *routine, enum scl_engine engine, struct scl_record *log)
{
    struct scl_variant variant = routine->variant;
    variant.engine = engine;
    if (scl_settings()->debug) {
        variant.flags |= SCL_VARIANT_DEBUG;
        variant.known_count = 0;
    }
    struct scl_record result;
    cl_int status = generate(routine->definition, &variant, &result);
    const struct scl_routine *initialiser = routine->definition->module->initialiser;
    if (status == CL_SUCCESS)
        status =
            scl_loader_load(&routine->loaded, scl_record_find(scl_record_bytes(&result), SCL_TAG_OBJECT),
                            initialiser ? &initialiser->loaded : NULL, &routine->definition->module->constants, log);
    else
        scl_record_append(log, scl_record_find(scl_record_bytes(&result), SCL_TAG_LOG));
    if (status == CL_BUILD_PROGRAM_FAILURE && scl_record_number(scl_record_bytes(&result), SCL_TAG_SHORTAGE))
        status = CL_OUT_OF_RESOURCES;
    if (status == CL_SUCCESS)
        scl_announce_to_profiler(&routine->loaded, routine->definition->name, variant.flags & SCL_VARIANT_OPTIMISED);
    free(result.data);
    return status;
}

static const char *as_text(struct scl_record *log)
{
    scl_record_append(log, (struct scl_bytes){"", 1});
    return log->failed ? "error: out of memory\n" : log->data;
}

static cl_int construct_variables(struct scl_routine *initialiser, struct scl_record *log)
{
    static const struct scl_launch one_item = {{1, 1, 1}, {0}, {1, 1, 1}, {1, 1, 1}, 1};
    const struct scl_groups groups = {.loaded = &initialiser->loaded, .range = &one_item, .count = 1};
    struct scl_failure failure;
    if (scl_worker_run(&groups, &failure))
        return CL_SUCCESS;
    if (failure.escape.cause == SCL_ESCAPE_NO_MEMORY) {
        scl_loader_unload(&initialiser->loaded);
        return CL_OUT_OF_HOST_MEMORY;
    }
    char reason[256], line[sizeof reason + 64];
    scl_failure_explain(
        reason, sizeof reason, &groups, &failure,
        &(struct scl_failure_scene){.definition = initialiser->definition, .asked_size = one_item.local_size});
    snprintf(line, sizeof line, "error: the program's variables cannot be constructed: %s\n", reason);
    scl_record_append(log, (struct scl_bytes){line, strlen(line)});
    return CL_BUILD_PROGRAM_FAILURE;
}

static cl_int make(struct scl_routine *routine, struct scl_record *log)
{
    cl_int status = make_with_engine(routine, routine->variant.engine, log);
    if ((status == CL_BUILD_PROGRAM_FAILURE || status == CL_OUT_OF_RESOURCES) &&
        routine->variant.engine == SCL_ENGINE_VECTOR && scl_settings()->engine == SCL_ENGINE_SETTING_UNSET &&
        !scl_settings()->verify) {
        log_lines(routine->definition->name, "falling back to the scalar engine: ", as_text(log));
        log->size = 0;
        status = make_with_engine(routine, SCL_ENGINE_SCALAR, log);
    }
    if (status == CL_SUCCESS && routine == routine->definition->module->initialiser)
        status = construct_variables(routine, log);
    if (status == CL_SUCCESS) {
        atomic_store_explicit(&routine->is_ready, true, memory_order_release);
    } else if (status == CL_BUILD_PROGRAM_FAILURE) {
        struct scl_module *module = routine->definition->module;
        pthread_mutex_lock(&module->lock);
        scl_record_append(&module->late_log, scl_record_bytes(log));
        pthread_mutex_unlock(&module->lock);
        status = routine->failure = CL_INVALID_PROGRAM_EXECUTABLE;
    }
    return status;
}

cl_int scl_routine_make_ready(struct scl_routine *routine, cl_context context)
{
    if (atomic_load_explicit(&routine->is_ready, memory_order_acquire))
        return CL_SUCCESS;
    struct scl_routine *initialiser = routine->definition->module->initialiser;
    cl_int status = initialiser && initialiser != routine ? scl_routine_make_ready(initialiser, context) : CL_SUCCESS;
    if (status != CL_SUCCESS)
        return status;
    struct scl_record log = {0};
    pthread_mutex_lock(&routine->making);
    status = routine->is_ready || routine->failure ? routine->failure : make(routine, &log);
    if (routine->failure && (context ? routine->untold.size : log.size)) {
        struct scl_record untold = routine->untold;
        routine->untold = log;
        log = untold;
    }
    pthread_mutex_unlock(&routine->making);
    if (status != CL_SUCCESS && context)
        scl_context_report_kernel(context, routine->definition->name,
                                  log.size                          ? as_text(&log)
                                  : status == CL_OUT_OF_HOST_MEMORY ? "there is no memory for its code"
                                                                    : "it has no code: see the build log");
    free(log.data);
    return status;
}

bool scl_routine_try(struct scl_routine *routine)
{
    struct scl_record log = {0};
    cl_int status = CL_SUCCESS;
    pthread_mutex_lock(&routine->making);
    if (!routine->is_ready && !routine->failure) {
        status = make_with_engine(routine, routine->variant.engine, &log);
        if (status == CL_SUCCESS)
            atomic_store_explicit(&routine->is_ready, true, memory_order_release);
        else
            log_lines(routine->definition->name, "no code from the background: ", as_text(&log));
    }
    pthread_mutex_unlock(&routine->making);
    free(log.data);
    return status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE;
}
