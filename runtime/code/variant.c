/* Has one variant of a kernel generated, and loads it. */
#include "runtime/code/variant.h"

#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/code/sheet.h"
#include "runtime/context/context.h"
#include "runtime/diagnose/profiler/accounts.h"
#include "runtime/host/failure.h"
#include "runtime/jobs/job.h"
#include "runtime/loader/announce.h"
#include "runtime/process/scratch.h"
#include "runtime/process/stack.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t used_bytes(const struct scl_variant_key *key)
{
    return offsetof(struct scl_variant_key, known) + key->known_count * sizeof *key->known;
}

struct scl_variant *scl_variant_find(struct scl_kernel_info *info, const struct scl_variant_key *key)
{
    struct scl_variant *variant = atomic_load_explicit(&info->variants, memory_order_acquire);
    while (variant && memcmp(&variant->key, key, used_bytes(key)) != 0)
        variant = variant->next;
    return variant;
}

static void destroy_variants(struct scl_variant *first)
{
    scl_scratch_trim();
    for (struct scl_variant *variant = first, *next; variant; variant = next) {
        next = variant->next;
        scl_loader_unload(&variant->loaded);
        free(variant->failure_log.data);
        free(variant);
    }
}

static struct scl_variant *find_or_add(struct scl_kernel_info *info, const struct scl_variant_key *key)
{
    pthread_mutex_lock(&info->module->lock);
    struct scl_variant *variant = scl_variant_find(info, key);
    if (!variant) {
        variant = malloc(sizeof *variant);
        if (variant) {
            *variant = (struct scl_variant){.info = info, .making = PTHREAD_MUTEX_INITIALIZER};
            memcpy(&variant->key, key, used_bytes(key));
            info->destroy_variants = destroy_variants;
            /* Each launch looks for a baseline, and those tend to come first. */
            _Atomic(struct scl_variant *) *end = &info->variants;
            while (*end)
                end = &(*end)->next;
            atomic_store_explicit(end, variant, memory_order_release);
        }
    }
    pthread_mutex_unlock(&info->module->lock);
    return variant;
}

struct scl_variant *scl_variant_get(struct scl_kernel_info *info, const struct scl_variant_key *key)
{
    struct scl_variant *variant = scl_variant_find(info, key);
    if (variant)
        return variant;
    struct scl_kernel_info *initialiser = info->module->initialiser;
    const struct scl_variant_key plain = {SCL_ENGINE_SCALAR, .flags = key->flags & SCL_VARIANT_DEBUG};
    return !initialiser || find_or_add(initialiser, &plain) ? find_or_add(info, key) : NULL;
}

struct scl_variant *scl_variant_initialiser(const struct scl_module *module)
{
    return module->initialiser ? module->initialiser->variants : NULL;
}

size_t scl_variant_stack_bytes(const struct scl_kernel_info *info)
{
    size_t most = atomic_load_explicit(&info->most_stack_bytes, memory_order_relaxed);
    return most ? most : SCL_STACK_ANY;
}

const char *scl_variant_name(const struct scl_variant *variant, char name[SCL_VARIANT_NAME_BYTES])
{
    const struct scl_variant_key *key = &variant->key;
    if (!key->choices && memcmp(&key->gang, &variant->info->mode.gang, sizeof key->gang) == 0)
        return variant->info->name;
    const char *layout = SCL_LAYOUT_WORDS;
    for (uint32_t i = 0; i < key->gang.layout; i++)
        layout += strcspn(layout, "|") + 1;
    snprintf(name, SCL_VARIANT_NAME_BYTES, "%.100s as %ux%u,%.*s with choices %#x", variant->info->name,
             key->gang.lanes, key->gang.interleave, (int)strcspn(layout, "|"), layout, key->choices);
    return name;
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

/* All but the bitcode, which may be large. The caller frees its data. */
static struct scl_record describe_job(const struct scl_kernel_info *info, const struct scl_variant_key *key)
{
    struct scl_record job = {0};
    scl_record_add_number(&job, SCL_TAG_KIND, SCL_JOB_GENERATE);
    scl_record_add_text(&job, SCL_TAG_NAME, info->name);
    scl_record_add(&job, SCL_TAG_VARIANT, key, sizeof *key);
    scl_record_add(&job, SCL_TAG_CPU, &scl_machine()->processor.cpu, sizeof(struct scl_cpu));
    scl_record_add_number(&job, SCL_TAG_DUMP, scl_settings()->dump != NULL);
    scl_record_add_number(&job, SCL_TAG_VERIFY, scl_settings()->verify || scl_settings()->dump);
    scl_record_add(&job, SCL_TAG_BITCODE_DIGEST, &info->module->digest, sizeof info->module->digest);
    return job;
}

struct scl_cache_key scl_variant_cache_key(const struct scl_kernel_info *info, const struct scl_variant_key *key)
{
    struct scl_record job = describe_job(info, key);
    struct scl_cache_key cache_key = scl_job_key(&job);
    free(job.data);
    return cache_key;
}

static cl_int generate(const struct scl_kernel_info *info, const struct scl_variant_key *key, bool may_compile,
                       struct scl_record *result)
{
    struct scl_record job = describe_job(info, key);
    cl_int status = may_compile                  ? scl_job_run_on(&job, scl_module_bitcode(info->module), result)
                    : scl_job_find(&job, result) ? CL_SUCCESS
                                                 : CL_OUT_OF_RESOURCES;
    free(job.data);

    log_lines(info->name, "", scl_record_text(scl_record_bytes(result), SCL_TAG_REMARKS));
    if (scl_record_number(scl_record_bytes(result), SCL_TAG_RECALLED))
        scl_log(SCL_LOG_DEBUG, "kernel %s shares an object with an equal kernel", info->name);
    if (scl_settings()->dump) {
        static atomic_uint dump_count; /* Only makes names differ. */
        unsigned number = atomic_fetch_add(&dump_count, 1);
        dump(info->name, number, "ll", scl_record_find(scl_record_bytes(result), SCL_TAG_DUMP));
        dump(info->name, number, "o", scl_record_find(scl_record_bytes(result), SCL_TAG_OBJECT));
    }
    return status;
}

/* Adds the reason for a failure to `log`. Returns CL_BUILD_PROGRAM_FAILURE only if another try would fail too. */
static cl_int make_with_engine(struct scl_variant *variant, enum scl_engine engine, bool may_compile,
                               struct scl_record *log)
{
    uint64_t start_ns = scl_clock_now_ns();
    struct scl_variant_key key = variant->key;
    key.engine = engine;
    struct scl_record result;
    cl_int status = generate(variant->info, &key, may_compile, &result);
    const struct scl_variant *initialiser = scl_variant_initialiser(variant->info->module);
    if (status == CL_SUCCESS)
        status = scl_loader_load(&variant->loaded, scl_record_find(scl_record_bytes(&result), SCL_TAG_OBJECT),
                                 initialiser ? &initialiser->loaded : NULL, &variant->info->module->constants, log);
    else
        scl_record_append(log, scl_record_find(scl_record_bytes(&result), SCL_TAG_LOG));
    if (status == CL_BUILD_PROGRAM_FAILURE && scl_record_number(scl_record_bytes(&result), SCL_TAG_SHORTAGE))
        status = CL_OUT_OF_RESOURCES;
    if (status == CL_SUCCESS) {
        char name[SCL_VARIANT_NAME_BYTES];
        scl_announce_to_profiler(&variant->loaded, scl_variant_name(variant, name), key.flags & SCL_VARIANT_OPTIMISED,
                                 scl_record_bytes(&result));
        if (scl_profiler)
            scl_sheet_create(variant, scl_record_bytes(&result));
        struct scl_bytes rivals = scl_record_find(scl_record_bytes(&result), SCL_TAG_RIVALS);
        if (rivals.size == sizeof variant->rivals)
            memcpy(&variant->rivals, rivals.data, rivals.size);
        variant->compile_ns = scl_clock_now_ns() - start_ns;
    }
    free(result.data);
    return status;
}

static void publish(struct scl_variant *variant)
{
    /* No launch runs a counted variant on the thread that takes it. */
    size_t bytes = variant->key.flags & SCL_VARIANT_COUNTED ? 0 : scl_worker_stack_bytes(variant->loaded.code),
           most = 0;
    while (most < bytes && !atomic_compare_exchange_weak(&variant->info->most_stack_bytes, &most, bytes))
        continue;
    char name[SCL_VARIANT_NAME_BYTES];
    scl_log(SCL_LOG_DEBUG, "kernel %s has %s code that knows %u arguments", scl_variant_name(variant, name),
            variant->key.flags & SCL_VARIANT_OPTIMISED ? "optimised" : "baseline", variant->key.known_count);
    atomic_store_explicit(&variant->is_ready, true, memory_order_release);
}

static const char *as_text(struct scl_record *log)
{
    scl_record_append(log, (struct scl_bytes){"", 1});
    return log->failed ? "error: out of memory\n" : log->data;
}

static cl_int construct_variables(struct scl_variant *initialiser, struct scl_record *log)
{
    static const struct scl_launch one_item = {{1, 1, 1}, {0}, {1, 1, 1}, {1, 1, 1}, 1, false};
    const struct scl_groups groups = {.loaded = &initialiser->loaded, .range = &one_item, .count = 1};
    struct scl_failure failure;
    if (scl_worker_run(&groups, &failure))
        return CL_SUCCESS;
    if (failure.aborted.cause == SCL_ABORT_NO_MEMORY) {
        scl_loader_unload(&initialiser->loaded);
        return CL_OUT_OF_HOST_MEMORY;
    }
    char reason[256], line[sizeof reason + 64];
    scl_failure_explain(reason, sizeof reason, &groups, &failure,
                        &(struct scl_failed_launch){.info = initialiser->info, .asked_size = one_item.local_size});
    snprintf(line, sizeof line, "error: the program's variables cannot be constructed: %s\n", reason);
    scl_record_append(log, (struct scl_bytes){line, strlen(line)});
    return CL_BUILD_PROGRAM_FAILURE;
}

static cl_int make(struct scl_variant *variant, struct scl_record *log)
{
    cl_int status = make_with_engine(variant, variant->key.engine, true, log);
    if ((status == CL_BUILD_PROGRAM_FAILURE || status == CL_OUT_OF_RESOURCES) &&
        variant->key.engine == SCL_ENGINE_VECTOR && variant->info->mode.may_fall_back) {
        log_lines(variant->info->name, "falling back to the scalar engine: ", as_text(log));
        log->size = 0;
        status = make_with_engine(variant, SCL_ENGINE_SCALAR, true, log);
    }
    if (status == CL_SUCCESS && variant->info == variant->info->module->initialiser)
        status = construct_variables(variant, log);
    if (status == CL_SUCCESS) {
        publish(variant);
    } else if (status == CL_BUILD_PROGRAM_FAILURE) {
        struct scl_module *module = variant->info->module;
        pthread_mutex_lock(&module->lock);
        scl_record_append(&module->late_log, scl_record_bytes(log));
        pthread_mutex_unlock(&module->lock);
        status = variant->failure = CL_INVALID_PROGRAM_EXECUTABLE;
    }
    return status;
}

cl_int scl_variant_make_ready(struct scl_variant *variant, cl_context context)
{
    if (atomic_load_explicit(&variant->is_ready, memory_order_acquire))
        return CL_SUCCESS;
    struct scl_variant *initialiser = scl_variant_initialiser(variant->info->module);
    cl_int status = initialiser && initialiser != variant ? scl_variant_make_ready(initialiser, context) : CL_SUCCESS;
    if (status != CL_SUCCESS)
        return status;
    struct scl_record log = {0};
    pthread_mutex_lock(&variant->making);
    status = variant->is_ready || variant->failure ? variant->failure : make(variant, &log);
    if (variant->failure && (context ? variant->failure_log.size : log.size)) {
        struct scl_record failure_log = variant->failure_log;
        variant->failure_log = log;
        log = failure_log;
    }
    pthread_mutex_unlock(&variant->making);
    if (status != CL_SUCCESS && context)
        scl_context_report_kernel(context, variant->info->name,
                                  log.size                          ? as_text(&log)
                                  : status == CL_OUT_OF_HOST_MEMORY ? "there is no memory for its code"
                                                                    : "it has no code: see the build log");
    free(log.data);
    return status;
}

bool scl_variant_try(struct scl_variant *variant)
{
    struct scl_record log = {0};
    cl_int status = CL_SUCCESS;
    pthread_mutex_lock(&variant->making);
    if (!variant->is_ready && !variant->failure) {
        status = make_with_engine(variant, variant->key.engine, true, &log);
        if (status == CL_SUCCESS)
            publish(variant);
        else
            log_lines(variant->info->name, "no code from the background: ", as_text(&log));
    }
    variant->is_abandoned = variant->failure || status == CL_BUILD_PROGRAM_FAILURE;
    pthread_mutex_unlock(&variant->making);
    free(log.data);
    return status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE;
}

bool scl_variant_recall(struct scl_variant *variant)
{
    if (pthread_mutex_trylock(&variant->making) == 0) {
        struct scl_record log = {0};
        if (!variant->is_ready && make_with_engine(variant, variant->key.engine, false, &log) == CL_SUCCESS)
            publish(variant);
        pthread_mutex_unlock(&variant->making);
        free(log.data);
    }
    return variant->is_ready;
}
