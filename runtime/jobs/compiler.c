/* Finds and identifies the compiler, chooses where a job runs, and runs it in the library. */
#include "runtime/jobs/compiler.h"

#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/jobs/child.h"
#include "runtime/process/proxy.h"
#include "runtime/process/sanitizers.h"
#include "runtime/process/stack.h"
#include "runtime/process/upcall.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define LIBRARY_NAME "libsoftcl-compiler.so"

enum { OBSTACLE_BYTES = 1024 };

/* Set as the driver is loaded. */
static char *folder, *library_path, *program_path;
static uint64_t driver_hash;

static _Atomic uint64_t library_hash; /* 0 until the file has been read. */

/* Threads that race to load the library all store the same. A lock would be held by one that waits for dlopen's. */
static scl_compiler_entry *_Atomic entry;
static _Atomic uint64_t loaded_hash; /* Stored first. */

/* Jobs in the library share this lock and a fork takes it, so that no child inherits one of LLVM's locks held. */
static pthread_rwlock_t jobs = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static void before_fork(void)
{
    pthread_rwlock_wrlock(&jobs);
}

static void after_fork_in_parent(void)
{
    pthread_rwlock_unlock(&jobs);
}

static void after_fork_in_child(void)
{
    jobs = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

const struct scl_fork_handlers scl_compiler_fork_handlers = {before_fork, after_fork_in_parent, after_fork_in_child};

/* Valgrind warns of a thread that ends within a job. Otherwise, an exit waits for nothing. */
__attribute__((destructor)) static void outlast_jobs(void)
{
    if (scl_sanitizers_have_valgrind() && pthread_rwlock_wrlock(&jobs) == 0)
        pthread_rwlock_unlock(&jobs);
}

/* Runs as the driver is loaded, because its path may be relative and the application may change folders. */
__attribute__((constructor)) static void find_library(void)
{
    Dl_info driver;
    if (!dladdr(&driver_hash, &driver))
        return;
    driver_hash = XXH3_64bits(driver.dli_fbase, SCL_IDENTIFYING_BYTES);
    folder = realpath(driver.dli_fname, NULL);
    if (folder)
        *strrchr(folder, '/') = '\0';
    library_path = scl_compiler_sibling(LIBRARY_NAME);
    program_path = scl_compiler_sibling(SCL_CHANNEL_PROGRAM);
}

static uint64_t hash_library_file(void)
{
    char start[SCL_IDENTIFYING_BYTES];
    int file = library_path ? open(library_path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return 0;
    uint64_t hash = read(file, start, sizeof start) == sizeof start ? XXH3_64bits(start, sizeof start) : 0;
    close(file);
    return hash;
}

uint64_t scl_compiler_identity(void)
{
    if (!library_hash)
        atomic_compare_exchange_strong(&library_hash, &(uint64_t){0}, hash_library_file());
    return driver_hash ^ library_hash;
}

/* If it cannot, it writes why in `obstacle`, which has OBSTACLE_BYTES. */
static void load(void *obstacle)
{
    if (entry)
        return;
    scl_log(SCL_LOG_DEBUG, "loading the compiler");
    void *library = dlopen(library_path ? library_path : LIBRARY_NAME, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    void *symbol = library ? dlsym(library, "scl_compiler_run") : NULL;
    Dl_info loaded;
    if (!symbol || !dladdr(symbol, &loaded)) {
        const char *reason = dlerror();
        snprintf(obstacle, OBSTACLE_BYTES, "%s", reason ? reason : "out of memory");
        return;
    }
    loaded_hash = XXH3_64bits(loaded.dli_fbase, SCL_IDENTIFYING_BYTES);
    entry = (scl_compiler_entry *)symbol;
}

struct call {
    struct scl_bytes job;
    struct scl_record *result;
};

static void run(void *argument)
{
    struct call *call = argument;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), usual = uselocale(plain);
    const char *top = __builtin_frame_address(0);
    scl_sanitizers_begin_job(top, SCL_COMPILER_STACK_BYTES);
    entry(call->job, call->result);
    scl_sanitizers_end_job(top, SCL_COMPILER_STACK_BYTES, call->result->data, call->result->size);
    uselocale(usual);
    if (plain)
        freelocale(plain);
}

static void run_on_large_stack(void *argument)
{
    struct call *call = argument;
    if (!scl_stack_call_unseen(SCL_COMPILER_STACK_BYTES, run, call))
        call->result->failed = true;
}

static void refuse(struct scl_record *result, const char *what, const char *reason)
{
    char log[1200];
    snprintf(log, sizeof log, "error: the compiler %s: %s\n", what, reason);
    scl_record_add_text(result, SCL_TAG_LOG, log);
    scl_record_add_number(result, SCL_TAG_SHORTAGE, 1);
}

static void call_library(struct scl_bytes job, struct scl_record *result)
{
    char obstacle[OBSTACLE_BYTES] = "";
    scl_upcall_run(load, obstacle);
    if (obstacle[0]) {
        refuse(result, "cannot be loaded", obstacle);
        return;
    }
    pthread_rwlock_rdlock(&jobs);
    struct call call = {job, result};
    if (!scl_proxy_call(SCL_STACK_ANY, run_on_large_stack, &call))
        run_on_large_stack(&call);
    pthread_rwlock_unlock(&jobs);
}

bool scl_compiler_call(struct scl_bytes job, struct scl_record *result)
{
    scl_log(SCL_LOG_DEBUG, "running the compiler");
    if (scl_settings()->compiler != SCL_COMPILER_AS_LIBRARY) {
        struct scl_channel_greeting greeting = {.text = "its path is not known"};
        if (program_path && library_path)
            scl_child_run(program_path, library_path, job, result, &greeting);
        if (greeting.is_ready)
            return XXH3_64bits(greeting.text, sizeof greeting.text) == library_hash;
        if (scl_settings()->compiler == SCL_COMPILER_AS_PROCESS) {
            refuse(result, "cannot be started as " SCL_CHANNEL_PROGRAM, greeting.text);
            return false;
        }
        scl_log(SCL_LOG_INFO, "compiling in this process, as " SCL_CHANNEL_PROGRAM " cannot be started: %s",
                greeting.text);
    }
    call_library(job, result);
    return loaded_hash == library_hash;
}

bool scl_compiler_is_at_hand(void)
{
    return entry || scl_child_has_worked() || scl_settings()->compiler == SCL_COMPILER_AS_PROCESS;
}

char *scl_compiler_sibling(const char *name)
{
    char *path;
    return folder && asprintf(&path, "%s/%s", folder, name) >= 0 ? path : NULL;
}
