/* softcl-compiler MIB SECONDS: the driver's child under SOFTCL_COMPILER=process. It runs one job, which comes on its
 * standard input, and answers there. */
#include "compiler/channel.h"
#include "compiler/compiler.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static struct scl_record job, result;

static void fail(const char *what, const char *why)
{
    char log[1024];
    snprintf(log, sizeof log, "error: %s: %s\n", what, why);
    free(result.data);
    result = (struct scl_record){0};
    scl_record_add_text(&result, SCL_TAG_LOG, log);
}

/* A cap that the application was given stays, if it is lower. */
static void cap(int resource, rlim_t amount)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && amount < limit.rlim_cur)
        setrlimit(resource, &(struct rlimit){amount, amount});
}

static void *run(void *compiler)
{
    ((scl_compiler_entry *)compiler)(scl_record_bytes(&job), &result);
    return NULL;
}

static void compile(void)
{
    void *library = dlopen("$ORIGIN/libsoftcl-compiler.so", RTLD_LAZY);
    void *compiler = library ? dlsym(library, "scl_compiler_run") : NULL;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SCL_COMPILER_STACK_BYTES);
    pthread_t thread;
    if (!compiler)
        fail("the compiler cannot be loaded", dlerror());
    else if (pthread_create(&thread, &attributes, run, compiler) != 0 || pthread_join(thread, NULL) != 0 ||
             result.failed)
        fail("the compiler gave up", "out of memory");
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs(SCL_CHANNEL_PROGRAM " is run by the driver, under SOFTCL_COMPILER=process.\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm((unsigned)strtoul(argv[2], NULL, 10));
    if (!scl_channel_receive(STDIN_FILENO, &job))
        return 1;
    cap(RLIMIT_CORE, 0);
    cap(RLIMIT_DATA, (strtoul(argv[1], NULL, 10) << 20) + SCL_COMPILER_STACK_BYTES);
    compile();
    _exit(!scl_channel_send(STDIN_FILENO, scl_record_bytes(&result)));
}
