/* Finds, identifies, loads and calls the compiler's library. */
#include "runtime/program/compiler.h"

#include "runtime/log.h"
#include "runtime/process/sanitizers.h"
#include "runtime/process/thread.h"
#include "runtime/program/child.h"
#include "runtime/settings.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define LIBRARY_NAME "libsoftcl-compiler.so"

/* Linkers put a library's build id this near its start, where a loaded library is still the same as its file. */
enum { IDENTIFYING_BYTES = 1024 };

static pthread_once_t located = PTHREAD_ONCE_INIT;
static char *folder, *library_path;
static uint64_t library_hash, identity;

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static scl_compiler_entry *entry; /* Guarded by `loading`, as is the next. */
static bool was_replaced;         /* The library that was loaded is not the one that was identified. */

/* Jobs share this lock and a fork takes it, so that no child inherits one of LLVM's locks held. */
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
    folder = dladdr(&identity, &driver) ? realpath(driver.dli_fname, NULL) : NULL;
    if (!folder)
        return;
    *strrchr(folder, '/') = '\0';
    if (asprintf(&library_path, "%s/" LIBRARY_NAME, folder) < 0)
        library_path = NULL;
}

static uint64_t hash_library_file(void)
{
    char start[IDENTIFYING_BYTES];
    int file = library_path ? open(library_path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return 0;
    uint64_t hash = read(file, start, sizeof start) == sizeof start ? XXH3_64bits(start, sizeof start) : 0;
    close(file);
    return hash;
}

static void identify(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    library_hash = hash_library_file();
    Dl_info driver;
    if (dladdr(&identity, &driver))
        identity = XXH3_64bits_withSeed(driver.dli_fbase, IDENTIFYING_BYTES, library_hash);
}

uint64_t scl_compiler_identity(void)
{
    pthread_once(&located, identify);
    return identity;
}

struct call {
    struct scl_bytes job;
    struct scl_record *result;
    bool keepable;
};

static scl_compiler_entry *load(struct call *call)
{
    pthread_mutex_lock(&loading);
    if (!entry) {
        scl_log(SCL_LOG_DEBUG, "loading the compiler");
        void *library = dlopen(library_path ? library_path : LIBRARY_NAME, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
        void *symbol = library ? dlsym(library, "scl_compiler_run") : NULL;
        Dl_info loaded;
        was_replaced =
            !symbol || !dladdr(symbol, &loaded) || XXH3_64bits(loaded.dli_fbase, IDENTIFYING_BYTES) != library_hash;
        entry = (scl_compiler_entry *)symbol;
    }
    scl_compiler_entry *found = entry;
    call->keepable = !was_replaced;
    pthread_mutex_unlock(&loading);
    return found;
}

static void *run(void *argument)
{
    struct call *call = argument;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), usual = uselocale(plain);
    const char *top = __builtin_frame_address(0);
    scl_sanitizers_begin_job(top, SCL_COMPILER_STACK_BYTES);
    scl_compiler_entry *compiler = load(call);
    if (compiler) {
        compiler(call->job, call->result);
    } else {
        char log[1024];
        snprintf(log, sizeof log, "error: the compiler cannot be loaded: %s\n", dlerror());
        scl_record_add_text(call->result, SCL_TAG_LOG, log);
    }
    scl_sanitizers_end_job(top, SCL_COMPILER_STACK_BYTES, call->result->data, call->result->size);
    uselocale(usual);
    if (plain)
        freelocale(plain);
    return NULL;
}

bool scl_compiler_call(struct scl_bytes job, struct scl_record *result)
{
    struct call call = {job, result, false};
    pthread_once(&located, identify);
    scl_log(SCL_LOG_DEBUG, "running the compiler");
    if (scl_settings()->compiler == SCL_COMPILER_AS_PROCESS) {
        scl_child_run(folder ? folder : "", &jobs, job, result);
        return hash_library_file() == library_hash;
    }
    pthread_rwlock_rdlock(&jobs);
    if (!scl_thread_call("softcl-compile", SCL_COMPILER_STACK_BYTES, run, &call))
        result->failed = true;
    pthread_rwlock_unlock(&jobs);
    return call.keepable;
}

char *scl_compiler_sibling(const char *name)
{
    char *path;
    return folder && asprintf(&path, "%s/%s", folder, name) >= 0 ? path : NULL;
}
