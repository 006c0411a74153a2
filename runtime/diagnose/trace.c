/* Writes the timeline. The file is a whole JSON array after each write, and processes that run at once share it. */
#include "runtime/diagnose/trace.h"

#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDING "\n]\n"

enum { LONGEST_NAME = 200, LONGEST_EVENT_BYTES = 4096, BUFFER_BYTES = 64 << 10, FLUSH_NS = 100000000 };

/* The bytes of the file that stand for its locks. Every process that has it open shares the first. */
enum { PRESENCE_LOCK, WRITING_LOCK };

bool scl_tracing;

static int file;
static struct stat opened;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Guards the rest. */
static char buffer[BUFFER_BYTES + sizeof ENDING];        /* Events, each after a comma. */
static size_t used_bytes;
static uint64_t flushed_ns;
static bool is_exiting, has_failed;

static bool lock_file(int command, short type, off_t place)
{
    struct flock range = {.l_type = type, .l_start = place, .l_len = 1};
    int result;
    while ((result = fcntl(file, command, &range)) != 0 && errno == EINTR)
        continue;
    return result == 0;
}

static void complain(void)
{
    has_failed = true;
    scl_log(SCL_LOG_ALWAYS, "SOFTCL_TRACE: cannot write %s: %s", scl_settings()->trace, strerrordesc_np(errno));
}

/* A daemon closes every descriptor, and then opens its own files under the same numbers. */
static bool is_still_open(void)
{
    struct stat now;
    errno = EBADF;
    return fstat(file, &now) == 0 && now.st_dev == opened.st_dev && now.st_ino == opened.st_ino;
}

static void flush(void)
{
    if (!has_failed && !is_still_open())
        complain();
    if (used_bytes && !has_failed) {
        lock_file(F_SETLKW, F_WRLCK, WRITING_LOCK);
        off_t end = lseek(file, 0, SEEK_END), place = end > (off_t)strlen(ENDING) ? end - (off_t)strlen(ENDING) : 0;
        buffer[0] = place ? ',' : '[';
        size_t bytes = (size_t)(stpcpy(buffer + used_bytes, ENDING) - buffer);
        errno = ENOSPC;
        if (pwrite(file, buffer, bytes, place) != (ssize_t)bytes)
            complain();
        lock_file(F_SETLK, F_UNLCK, WRITING_LOCK);
    }
    used_bytes = 0;
    flushed_ns = scl_clock_now_ns();
}

__attribute__((format(printf, 1, 2))) static void add(const char *format, ...)
{
    int application_errno = errno;
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    used_bytes += (size_t)sprintf(buffer + used_bytes, ",\n{\"pid\":%d,", getpid());
    used_bytes += (size_t)vsnprintf(buffer + used_bytes, BUFFER_BYTES - used_bytes, format, arguments);
    if (is_exiting || used_bytes > BUFFER_BYTES - LONGEST_EVENT_BYTES || scl_clock_now_ns() > flushed_ns + FLUSH_NS)
        flush();
    pthread_mutex_unlock(&lock);
    va_end(arguments);
    errno = application_errno;
}

/* The application may go on calling us from its own destructors. */
__attribute__((destructor)) static void flush_from_now_on(void)
{
    if (!scl_tracing)
        return;
    pthread_mutex_lock(&lock);
    is_exiting = true;
    flush();
    pthread_mutex_unlock(&lock);
}

/* What has gathered is the parent's to write. */
static void forget_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    used_bytes = 0;
}

const struct scl_fork_handlers scl_trace_fork_handlers = {.in_child = forget_in_child};

void scl_trace_open(void)
{
    const char *path = scl_settings()->trace;
    file = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    bool is_alone = file >= 0 && lock_file(F_SETLK, F_WRLCK, PRESENCE_LOCK);
    if (file < 0 || fstat(file, &opened) != 0 || (is_alone && ftruncate(file, 0) != 0)) {
        if (path)
            complain();
        return;
    }
    lock_file(F_SETLKW, F_RDLCK, PRESENCE_LOCK);
    scl_tracing = true;
}

struct text {
    char bytes[LONGEST_NAME * sizeof "\\u0000"];
};

/* The length of the UTF-8 character beyond ASCII that `text` starts with, or 0. */
static size_t measure_character(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = bytes[0] < 0xc2 ? 0 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : bytes[0] < 0xf5 ? 4 : 0;
    unsigned point = bytes[0] & 0x7f >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3f);
    }
    bool is_shortest = point >= (length == 4 ? 0x10000 : length == 3 ? 0x800 : 0);
    return is_shortest && point <= 0x10ffff && (point < 0xd800 || point > 0xdfff) ? length : 0;
}

/* A name may be any bytes. Each that is neither plain ASCII nor UTF-8 becomes the code point of its value. */
static struct text quote(const char *name)
{
    struct text text = {""};
    char *end = text.bytes;
    for (size_t i = 0, length; i < LONGEST_NAME && name[i]; i += length ? length : 1) {
        unsigned char byte = (unsigned char)name[i];
        length = measure_character(name + i);
        if (length)
            end = mempcpy(end, name + i, length);
        else
            end += sprintf(end, byte < ' ' || byte > '~' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
    }
    return text;
}

/* In microseconds, without the locale's decimal point. */
#define TIME "%" PRIu64 ".%03u"
#define TIME_OF(ns) (ns) / 1000, (unsigned)((ns) % 1000)

/* Returns the thread's id, having named it in the trace. */
static pid_t introduce_thread(void)
{
    static _Thread_local pid_t named;
    pid_t thread = gettid();
    char thread_name[16];
    if (named != thread && pthread_getname_np(pthread_self(), thread_name, sizeof thread_name) == 0)
        add("\"tid\":%d,\"ph\":\"M\",\"name\":\"thread_name\",\"args\":{\"name\":\"%s\"}}", thread,
            quote(thread_name).bytes);
    return named = thread;
}

#define SPAN "\"tid\":%d,\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s%s%s\",\"ts\":" TIME ",\"dur\":" TIME

void scl_trace_span(const char *category, const char *name, const char *detail, uint64_t start_ns)
{
    uint64_t duration_ns = scl_clock_now_ns() - start_ns;
    add(SPAN "}", introduce_thread(), category, quote(name).bytes, detail ? " " : "", quote(detail ? detail : "").bytes,
        TIME_OF(start_ns), TIME_OF(duration_ns));
}

void scl_trace_add_member(struct scl_trace_members *members, const char *name, const char *format, ...)
{
    char value[sizeof members->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    size_t room = sizeof members->text - members->size;
    size_t length =
        (size_t)snprintf(members->text + members->size, room, "%s\"%s\":%s", members->size ? "," : "", name, value);
    members->size += length < room ? length : 0;
}

void scl_trace_add_text(struct scl_trace_members *members, const char *name, const char *text)
{
    scl_trace_add_member(members, name, "\"%s%s\"", quote(text).bytes,
                         strnlen(text, LONGEST_NAME + 1) > LONGEST_NAME ? "..." : "");
}

void scl_trace_call(const char *name, uint64_t start_ns, uint64_t end_ns, const struct scl_trace_members *arguments)
{
    add(SPAN ",\"args\":{%.*s}}", introduce_thread(), "api", name, "", "", TIME_OF(start_ns),
        TIME_OF(end_ns - start_ns), (int)arguments->size, arguments->text);
}

void scl_trace_command(const char *name, const void *queue, uint64_t queued_ns, uint64_t start_ns, uint64_t end_ns,
                       int status)
{
    static atomic_uint count; /* Only makes ids differ. */
    unsigned id = atomic_fetch_add(&count, 1);
    const struct text quoted = quote(name);
#define COMMAND "\"tid\":%d,\"cat\":\"command\",\"id2\":{\"local\":\"0x%x\"},\"name\":\"%s\",\"ts\":" TIME
    add(COMMAND ",\"ph\":\"b\",\"args\":{\"queue\":\"%p\",\"status\":%d,\"waited_us\":" TIME "}}", getpid(), id,
        quoted.bytes, TIME_OF(start_ns), queue, status, TIME_OF(start_ns - queued_ns));
    add(COMMAND ",\"ph\":\"e\"}", getpid(), id, quoted.bytes, TIME_OF(end_ns));
}
