/* Keeps one copy of each stack that the application has called from, and has libbacktrace find its lines. */
#include "runtime/check/calls.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Enough to see through a wrapper, yet a bug in a helper is not reported for each of its callers' callers. */
enum { IDENTIFYING_FRAMES = 2 };

struct call {
    uint64_t key; /* First, so that a key alone can be looked up. */
    uint32_t number;
    struct scl_call_site site;
};

static struct {
    pthread_mutex_t lock; /* Guards the rest. */
    void *tree, *texts;
    struct call **list;
    size_t count, capacity;
    struct backtrace_state *symbols;
    unsigned long long load_count; /* When `symbols` was made. */
} calls = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock_calls(void)
{
    pthread_mutex_lock(&calls.lock);
}

static void unlock_calls(void)
{
    pthread_mutex_unlock(&calls.lock);
}

const struct scl_fork_handlers scl_calls_fork_handlers = {lock_calls, unlock_calls, unlock_calls};

/* Set once, and only in a program that has C++ in it. */
static char *(*demangler)(const char *name, char *to, size_t *bytes, int *status);

void scl_calls_init(void)
{
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    demangler = library ? (__typeof__(demangler))dlsym(library, "__cxa_demangle") : NULL;
    void *frame;
    backtrace(&frame, 1);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Returns a copy that lasts, or "" without memory. */
static const char *keep_text(const char *text)
{
    char **kept = (char **)tfind(text, &calls.texts, compare_texts), *copy = kept ? NULL : strdup(text);
    if (copy)
        kept = (char **)tsearch(copy, &calls.texts, compare_texts);
    if (!kept)
        free(copy);
    return kept ? *kept : "";
}

static int find_module(struct dl_phdr_info *module, size_t bytes, void *argument)
{
    (void)bytes;
    struct scl_frame *frame = argument;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && frame->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            frame->module = keep_text(*module->dlpi_name ? basename(module->dlpi_name) : program_invocation_short_name);
            frame->offset = frame->address - module->dlpi_addr;
            return 1;
        }
    return 0;
}

static struct scl_frame frame_at(uintptr_t address)
{
    struct scl_frame frame = {address, "", 0};
    dl_iterate_phdr(find_module, &frame);
    return frame;
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

static bool is_in_any(const struct scl_frame *frame, const char *const *starts)
{
    while (*starts && strncmp(frame->module, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts;
}

/* Its frames are the same for every line of a script, and its debug information takes long to read. */
static bool is_of_python(const struct scl_frame *frame)
{
    return is_in_any(frame, (const char *const[]){"python", "libpython", "libffi", "_ctypes", "_cffi_backend", NULL});
}

/* The loader and SYCL's runtime only pass the application's calls on. */
static bool is_go_between(const struct scl_frame *frame)
{
    return is_in_any(frame, (const char *const[]){"libOpenCL.", "libur_", "libsycl.", NULL});
}

static void describe_stack(struct scl_call_site *site, void *const *stack, size_t count)
{
    const char *driver = frame_at((uintptr_t)scl_calls_init).module;
    for (size_t i = 0; i < count && site->frame_count < SCL_CALL_MOST_FRAMES; i++) {
        struct scl_frame frame = frame_at((uintptr_t)stack[i] - 1);
        bool is_ours = frame.module == driver || is_go_between(&frame);
        site->is_from_python = is_of_python(&frame);
        if (site->is_from_python || (is_ours && site->frame_count))
            break;
        if (is_ours)
            continue;
        if (site->frame_count < IDENTIFYING_FRAMES)
            site->identity = hash_text(frame.module, site->identity + frame.offset);
        site->frames[site->frame_count++] = frame;
    }
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Returns NULL without memory. */
static struct call *add(uint64_t key)
{
    if (calls.count == calls.capacity) {
        size_t capacity = 2 * calls.capacity + 64;
        void *grown = capacity >> SCL_CALL_BITS ? NULL : reallocarray((void *)calls.list, capacity, sizeof(void *));
        if (!grown)
            return NULL;
        calls.list = (struct call **)grown;
        calls.capacity = capacity;
    }
    struct call *call = malloc(sizeof *call);
    if (call)
        *call = (struct call){.key = key, .number = (uint32_t)calls.count + 1};
    if (call && tsearch(call, &calls.tree, compare_keys))
        return calls.list[calls.count++] = call;
    free(call);
    return NULL;
}

uint32_t scl_calls_add(const char *name, const char *kernel, void *const *stack, size_t count)
{
    const char *test = getenv("PYTEST_CURRENT_TEST");
    test = test ? test : "";
    kernel = kernel ? kernel : "";
    uint64_t names = hash_text(kernel, hash_text(name, 0));
    uint64_t key = XXH3_64bits_withSeed((const void *)stack, count * sizeof *stack, hash_text(test, names));
    lock_calls();
    struct call **known = (struct call **)tfind(&key, &calls.tree, compare_keys), *call = known ? *known : add(key);
    if (call && !known) {
        call->site = (struct scl_call_site){keep_text(name), keep_text(kernel), keep_text(test), .identity = names};
        describe_stack(&call->site, stack, count);
    }
    unlock_calls();
    return call ? call->number : 0;
}

uint32_t scl_calls_capture(const char *name, const char *kernel)
{
    void *stack[SCL_STACK_MOST_FRAMES];
    size_t count = (size_t)backtrace(stack, SCL_STACK_MOST_FRAMES), first = 0;
    /* A sanitizer's wrapper of `backtrace` would pass for the application. */
    while (first < count && stack[first] != __builtin_return_address(0))
        first++;
    return scl_calls_add(name, kernel, stack + first, count - first);
}

const struct scl_call_site *scl_calls_find(uint32_t call)
{
    static const struct scl_call_site none = {.name = "", .kernel = "", .test = ""};
    lock_calls();
    const struct scl_call_site *site = call ? &calls.list[call - 1]->site : &none;
    unlock_calls();
    return site;
}

struct locating {
    struct scl_source_place *places;
    size_t count, most;
    const struct scl_frame *frame;
};

static void ignore_error(void *argument, const char *message, int number)
{
    (void)argument, (void)message, (void)number;
}

/* As the source has it, without its parameters. Accepts NULL. */
static const char *demangle(const char *name)
{
    enum { LONGEST_BYTES = 400 }; /* The demangler's stack grows with it. */
    bool is_mangled = name && demangler && !strncmp(name, "_Z", 2) && strlen(name) <= LONGEST_BYTES;
    char *plain = is_mangled ? demangler(name, NULL, NULL, NULL) : NULL, *at = plain ? strrchr(plain, ')') : NULL;
    for (int depth = 1; at && at > plain && depth;) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    if (at && at > plain)
        *at = '\0';
    name = plain ? keep_text(plain) : name;
    free(plain);
    return name;
}

static int add_place(void *argument, uintptr_t address, const char *file, int line, const char *function)
{
    (void)address;
    struct locating *locating = argument;
    if (file && line > 0 && locating->count < locating->most)
        locating->places[locating->count++] =
            (struct scl_source_place){demangle(function), keep_text(file), (unsigned)line, locating->frame};
    return 0;
}

static void name_function(void *place, uintptr_t address, const char *name, uintptr_t start, uintptr_t bytes)
{
    (void)address, (void)start, (void)bytes;
    ((struct scl_source_place *)place)->function = demangle(name);
}

static int count_loads(struct dl_phdr_info *module, size_t bytes, void *count)
{
    (void)bytes;
    *(unsigned long long *)count = module->dlpi_adds;
    return 1;
}

/* libbacktrace knows only the libraries that were there at its start, and cannot free what it has read. */
static void refresh_symbols(void)
{
    enum { MOST_REFRESHES = 8 };
    static unsigned refresh_count;
    unsigned long long load_count = 0;
    dl_iterate_phdr(count_loads, &load_count);
    if (load_count != calls.load_count && refresh_count++ < MOST_REFRESHES)
        calls.symbols = backtrace_create_state(NULL, false, ignore_error, NULL);
    calls.load_count = load_count;
}

size_t scl_calls_locate(const struct scl_call_site *site, struct scl_source_place *places, size_t most)
{
    struct locating locating = {places, .most = most};
    lock_calls();
    if (site->frame_count)
        refresh_symbols();
    for (size_t i = 0; i < site->frame_count && locating.count < most; i++) {
        size_t before = locating.count;
        locating.frame = &site->frames[i];
        if (calls.symbols)
            backtrace_pcinfo(calls.symbols, locating.frame->address, add_place, ignore_error, &locating);
        if (locating.count == before)
            places[locating.count++] = (struct scl_source_place){.frame = locating.frame};
        struct scl_source_place *outermost = &places[locating.count - 1];
        if (calls.symbols && !outermost->function)
            backtrace_syminfo(calls.symbols, locating.frame->address, name_function, ignore_error, outermost);
        if (outermost->function && !strcmp(outermost->function, "main"))
            break;
    }
    unlock_calls();
    return locating.count;
}
