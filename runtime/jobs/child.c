/* Keeps the child compilers, and tells what became of a job.
 *
 * Each child has a courier: the one thread that has its socket. The thread with the job gives the courier transfers to
 * make, and does all the allocating, since a profiler of the heap would miss its own descriptors on the courier's
 * thread.
 */
#include "runtime/jobs/child.h"

#include "runtime/base/list.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/process/futex.h"
#include "runtime/process/machine.h"
#include "runtime/process/spawn.h"
#include "runtime/process/thread.h"
#include "runtime/process/upcall.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    DEFAULT_MIB = 4096,
    DEFAULT_SECONDS = 300,
    EXTRA_CHILDREN = 8, /* Beyond one for each thread that compiles in the background, and as many again. */
    IDLE_TURNS = 4,     /* How long a child waits for a job, unless it is the last. */
    TURN_NS = 500000000,
};

/* What a child inherits, and must not keep once the application has changed it. */
struct inherited {
    uid_t user;
    gid_t group;
    dev_t root_device;
    ino_t root_inode;
    rlim_t memory_limits[2];
};

/* It lives on the stack of the thread with the job, until `done` is set. */
struct transfer {
    bool (*function)(int socket, struct transfer *transfer); /* Returns whether the child is still there. */
    struct scl_bytes job;
    struct scl_channel_request request;
    struct scl_channel_reply reply;
    char *result;
    bool succeeded;
    struct scl_futex done;
};

/* It lives on its courier's stack. Whoever takes it out of `idle` owns it, until it is put back or dismissed. */
struct child {
    struct scl_link in_idle;
    bool is_idle; /* Guarded by the lock. */
    struct inherited inherited;
    struct scl_channel_greeting greeting;
    struct transfer *transfer; /* NULL to dismiss it. Set before `called` is set. */
    struct scl_futex called;
};

/* It lives on the stack of the thread with the job, until `done` is set. */
struct startup {
    char *arguments[6], *environment[2];
    struct scl_channel_greeting *greeting;
    struct child *child; /* NULL if there is none. */
    struct scl_futex done;
};

static struct children {
    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t has_vacancy;
    struct scl_list idle; /* Longest idle first. */
    unsigned busy_count;
    atomic_bool has_worked;
} children;

/* "LD_LIBRARY_PATH=..." as it was when the driver's own libraries were found, or NULL. */
static char *library_search;

/* A forked process has none of the couriers, and so none of the sockets. */
static void reset(void)
{
    children = (struct children){.lock = PTHREAD_MUTEX_INITIALIZER, .has_vacancy = PTHREAD_COND_INITIALIZER};
}

const struct scl_fork_handlers scl_child_fork_handlers = {.in_child = reset};

__attribute__((constructor)) static void init(void)
{
    reset();
    const char *folders = secure_getenv("LD_LIBRARY_PATH");
    if (folders && asprintf(&library_search, "LD_LIBRARY_PATH=%s", folders) < 0)
        library_search = NULL;
}

static unsigned allowed_mib(void)
{
    return scl_settings()->compiler_mib ? scl_settings()->compiler_mib : DEFAULT_MIB;
}

static unsigned allowed_seconds(void)
{
    return scl_settings()->compiler_seconds ? scl_settings()->compiler_seconds : DEFAULT_SECONDS;
}

static bool leave_if_spare(struct child *child)
{
    pthread_mutex_lock(&children.lock);
    bool is_spare = child->is_idle && children.idle.first != children.idle.last;
    if (is_spare)
        scl_list_remove(&children.idle, &child->in_idle);
    pthread_mutex_unlock(&children.lock);
    return is_spare;
}

/* Returns NULL if the child is to end. */
static struct transfer *await_transfer(struct child *child)
{
    for (int turn = 0; turn < IDLE_TURNS && !scl_futex_is_set(&child->called); turn++)
        scl_futex_sleep(&child->called, TURN_NS);
    if (!scl_futex_is_set(&child->called) && leave_if_spare(child))
        return NULL;
    scl_futex_wait(&child->called);
    scl_futex_reset(&child->called);
    return child->transfer;
}

static void say_why_not(struct scl_channel_greeting *greeting, int error)
{
    greeting->is_ready = false;
    snprintf(greeting->text, sizeof greeting->text, "%s", error ? strerrorname_np(error) : "it ended at once");
}

static void *be_courier(void *argument)
{
    struct startup *startup = argument;
    struct child child = {0};
    struct scl_spawn spawn;
    spawn.arguments = startup->arguments;
    spawn.environment = startup->environment;
    int error = scl_spawn_start(&spawn);
    if (error || !scl_channel_receive(spawn.socket, &child.greeting, sizeof child.greeting))
        say_why_not(&child.greeting, error ? error : spawn.error);
    *startup->greeting = child.greeting;
    startup->child = child.greeting.is_ready ? &child : NULL;
    scl_futex_signal(&startup->done);

    for (struct transfer *transfer; child.greeting.is_ready && (transfer = await_transfer(&child));) {
        transfer->succeeded = transfer->function(spawn.socket, transfer);
        scl_futex_signal(&transfer->done);
    }
    if (!error)
        scl_spawn_finish(&spawn);
    return NULL;
}

static struct child *start_child(const char *program, const char *library, const struct inherited *inherited,
                                 struct scl_channel_greeting *greeting)
{
    scl_log(SCL_LOG_DEBUG, "loading the compiler in a child process");
    char mib[16], seconds[16], host[16];
    snprintf(mib, sizeof mib, "%u", allowed_mib());
    snprintf(seconds, sizeof seconds, "%u", allowed_seconds());
    snprintf(host, sizeof host, "%d", getpid());
    struct startup startup = {
        {(char *)program, (char *)library, mib, seconds, host}, {library_search}, .greeting = greeting};
    if (scl_thread_start("softcl-courier", be_courier, &startup))
        scl_futex_wait(&startup.done);
    else
        say_why_not(greeting, EAGAIN);
    if (startup.child) {
        startup.child->inherited = *inherited;
        children.has_worked = true;
    }
    return startup.child;
}

static void dismiss(struct child *child)
{
    child->transfer = NULL;
    scl_futex_signal(&child->called);
}

static struct inherited read_inherited(void)
{
    struct stat root = {0};
    struct rlimit space = {0}, data = {0};
    stat("/", &root);
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return (struct inherited){geteuid(), getegid(), root.st_dev, root.st_ino, {space.rlim_cur, data.rlim_cur}};
}

/* A child may have more memory than the application has now, but not less. */
static bool still_serves(const struct inherited *then, const struct inherited *now)
{
    return then->user == now->user && then->group == now->group && then->root_device == now->root_device &&
           then->root_inode == now->root_inode && then->memory_limits[0] >= now->memory_limits[0] &&
           then->memory_limits[1] >= now->memory_limits[1];
}

/* Waits until the caller may have a child, and returns an idle one if there is any. */
static struct child *begin_turn(const struct inherited *inherited)
{
    unsigned most = 2 * scl_machine()->compute_units + EXTRA_CHILDREN;
    struct child *child = NULL;
    pthread_mutex_lock(&children.lock);
    while (children.busy_count >= most)
        pthread_cond_wait(&children.has_vacancy, &children.lock);
    children.busy_count++;
    while (!child && children.idle.last) {
        child = SCL_ELEMENT(children.idle.last, struct child, in_idle);
        scl_list_remove(&children.idle, &child->in_idle);
        child->is_idle = false;
        if (!still_serves(&child->inherited, inherited)) {
            dismiss(child);
            child = NULL;
        }
    }
    pthread_mutex_unlock(&children.lock);
    return child;
}

/* `child` is NULL, or fit for another job. */
static void end_turn(struct child *child)
{
    pthread_mutex_lock(&children.lock);
    if (child) {
        child->is_idle = true;
        scl_list_append(&children.idle, &child->in_idle);
    }
    children.busy_count--;
    pthread_cond_signal(&children.has_vacancy);
    pthread_mutex_unlock(&children.lock);
}

static bool ask(int socket, struct transfer *transfer)
{
    int folder = (int)syscall(SYS_openat, AT_FDCWD, ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool is_sent = scl_channel_move(socket, true, &transfer->request, sizeof transfer->request, &folder);
    if (folder >= 0)
        syscall(SYS_close, folder);
    /* A child that had no room for the job has replied all the same. */
    if (is_sent)
        scl_channel_send(socket, transfer->job.data, transfer->job.size);
    return is_sent && scl_channel_receive(socket, &transfer->reply, sizeof transfer->reply);
}

static bool fetch(int socket, struct transfer *transfer)
{
    return scl_channel_receive(socket, transfer->result, transfer->reply.result_bytes);
}

static bool send_on(struct child *child, struct transfer *transfer, bool (*function)(int, struct transfer *))
{
    transfer->function = function;
    scl_futex_reset(&transfer->done);
    child->transfer = transfer;
    scl_futex_signal(&child->called);
    scl_futex_wait(&transfer->done);
    return transfer->succeeded;
}

static void explain(const struct scl_channel_reply *reply, struct scl_record *result)
{
    char log[256] = "error: the compiler gave up: out of memory\n";
    if (reply->outcome == SCL_CHANNEL_PAST_MEMORY)
        snprintf(log, sizeof log,
                 "error: the compiler gave up: out of memory, past the %u MiB of SOFTCL_COMPILER_MIB\n", allowed_mib());
    else if (reply->outcome == SCL_CHANNEL_SHORTAGE)
        scl_record_add_number(result, SCL_TAG_SHORTAGE, 1);
    else if (reply->signal == SIGALRM)
        snprintf(log, sizeof log, "error: the compiler took more than the %u seconds of SOFTCL_COMPILER_SECONDS\n",
                 allowed_seconds());
    else
        snprintf(log, sizeof log, "error: the compiler crashed on this program, and was ended by signal %d\n",
                 reply->signal);
    scl_record_add_text(result, SCL_TAG_LOG, log);
}

/* Returns false, with `result` still empty, if the child ended without a word. Dismisses a child that is of no more
 * use, and sets `*child` to NULL. */
static bool exchange(struct child **child, struct scl_bytes job, struct scl_record *result)
{
    scl_upcall_forgo();
    struct transfer transfer = {.job = job, .request.job_bytes = job.size};
    /* For __DATE__ and __TIME__. */
    const char *zone = scl_record_number(job, SCL_TAG_KIND) == SCL_JOB_COMPILE ? getenv("TZ") : NULL;
    if (zone)
        snprintf(transfer.request.time_zone, sizeof transfer.request.time_zone, "TZ=%s", zone);
    bool has_replied = send_on(*child, &transfer, ask);
    if (has_replied && transfer.reply.outcome > SCL_CHANNEL_SPENT) {
        explain(&transfer.reply, result);
    } else if (has_replied) {
        transfer.result = scl_record_extend(result, transfer.reply.result_bytes);
        has_replied = !transfer.result || send_on(*child, &transfer, fetch);
    }
    if (!has_replied)
        result->size = 0;
    if (!has_replied || result->failed || transfer.reply.outcome != SCL_CHANNEL_DONE) {
        dismiss(*child);
        *child = NULL;
    }
    return has_replied;
}

void scl_child_run(const char *program, const char *library, struct scl_bytes job, struct scl_record *result,
                   struct scl_channel_greeting *greeting)
{
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    struct inherited inherited = read_inherited();
    struct child *child = begin_turn(&inherited);
    if (child)
        *greeting = child->greeting;
    /* One that was idle may have been killed meanwhile. */
    if (!child || !exchange(&child, job, result)) {
        child = start_child(program, library, &inherited, greeting);
        if (child && !exchange(&child, job, result)) {
            scl_record_add_text(result, SCL_TAG_LOG,
                                "error: the compiler's process was killed, perhaps for want of memory\n");
            scl_record_add_number(result, SCL_TAG_SHORTAGE, 1);
        }
    }
    end_turn(child);
    pthread_setcancelstate(cancellation, NULL);
}

bool scl_child_has_worked(void)
{
    return children.has_worked;
}
