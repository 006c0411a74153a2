/* What the host and generated code share: a kernel's entry point, its inputs, and the host functions that it calls.
 *
 * None of this is stored with a program binary, so it may change freely; the cache's keys cover the driver's build.
 */
#pragma once

#include <stdint.h>

/* The largest alignment of any type (long16), and so of buffers, local arguments and the worker's arenas. */
#define SCL_MAX_ALIGNMENT 128

/* The arenas start on a page, so a local variable's attribute can ask for this much. */
#define SCL_MAX_LOCAL_ALIGNMENT 4096

/* So many bytes before and after the local arena can be read, and so many of a worker's sink. */
#define SCL_LOCAL_SLACK_BYTES 1024

/* The values of OpenCL C. */
enum { SCL_FENCE_LOCAL = 1, SCL_FENCE_GLOBAL = 2, SCL_FENCE_IMAGE = 4 };
enum { SCL_MEMORY_RELAXED, SCL_MEMORY_ACQUIRE = 2, SCL_MEMORY_RELEASE, SCL_MEMORY_BOTH, SCL_MEMORY_TOTAL };
enum { SCL_SCOPE_ITEM, SCL_SCOPE_GROUP, SCL_SCOPE_DEVICE, SCL_SCOPE_ALL_DEVICES, SCL_SCOPE_SUB_GROUP };

/* A kernel's arguments arrive as one block. Each starts at the next multiple of SCL_ARGUMENT_ALIGNMENT, in order:
 *
 *     a value                       its bytes, as OpenCL C lays them out
 *     a global or constant pointer  8 bytes: the address
 *     a local pointer               8 bytes: an offset from the end of the kernel's own local variables
 *     an image                      8 bytes: the address of its struct scl_image_view (abi/image.h)
 *     a pipe                        8 bytes: the address of its struct scl_pipe (abi/pipe.h)
 *     a queue                       8 bytes: its handle
 *     a sampler                     8 bytes: its bits (abi/image.h)
 */
#define SCL_ARGUMENT_ALIGNMENT 8

/* The most work-items in a group, even in one that the driver shaped for a kernel that cannot observe it. */
#define SCL_MAX_GROUP_ITEMS (1 << 20)

/* The most in a group that a kernel can observe. */
#define SCL_MAX_WORK_GROUP_SIZE 4096

/* See compiler/lower/columns.c. */
#define SCL_JOINED_COLUMNS 16

/* A sub-group has a power of two of consecutive linear ids. */
#define SCL_MIN_SUB_GROUP_SIZE 4
#define SCL_MAX_SUB_GROUP_SIZE 64

/* One NDRange. Constant while it runs. Unused dimensions have size 1 and offset 0. */
struct scl_launch {
    uint64_t global_size[3];
    uint64_t global_offset[3];
    uint64_t group_count[3];
    uint64_t local_size[3]; /* The last group of a dimension is smaller when this does not divide the global size. */
    uint64_t dimensions;
    uint64_t joins_columns; /* Whether each group is several of the kernel's: see SCL_JOINED_COLUMNS. */
};

/* Why a kernel gave up. */
enum scl_fault {
    SCL_FAULT_NONE,
    SCL_FAULT_TRAP, /* A work-item reached a trap, or code that the source marks as unreachable. */
    SCL_FAULT_NO_MEMORY,
};

/* The bytes that an argument lets a kernel reach: a buffer's, or an image's texels. A local argument has only a size.
 */
struct scl_span {
    uint64_t start;
    uint64_t bytes;
};

/* The state of one thread while it runs a kernel. The runtime may embed it in a larger struct. */
struct scl_worker {
    void *local_arena;   /* scl_code.local_bytes, then the local arguments. */
    void *private_arena; /* scl_code_private_bytes() bytes. */
    uint64_t fault;      /* An enum scl_fault. Generated code only ever sets it. */
    uint64_t group;      /* The number of the one that is running. Generated code sets it, for the report of a fault. */
    uint64_t local_bytes;         /* All that the launch uses of the local arena. */
    uint64_t private_bytes;       /* Likewise. */
    struct scl_span stack;        /* The part of the stack that the entry point may use. */
    const struct scl_span *spans; /* One for each argument, for variants that check bounds. */
    struct scl_screen *screen;    /* For a screen: see abi/screen.h. */
    uint64_t sink[SCL_LOCAL_SLACK_BYTES / sizeof(uint64_t)]; /* Where inactive lanes load and store. */
    uint64_t is_exclusive;                                   /* No other thread is running code that shares words. */

    /* Only for code that may wait. */
    uint32_t gang, gang_count;  /* Generated code sets them: the one that is running, and those of its group. */
    struct scl_splits *splits;  /* NULL unless the group is split. */
    uint64_t stops_after_group; /* The entry point is to begin no further group. */
};

/* Runs `group_count` (at least one) groups, numbered with dimension 0 varying fastest. */
typedef void scl_entry(const void *arguments, const struct scl_launch *launch, struct scl_worker *worker,
                       uint64_t first_group, uint64_t group_count);

/* What one compiled variant of a kernel needs from the thread that runs it.
 *
 * A gang is the block of work-items that run together in SIMD lanes. It is `gang_width` by `gang_height` items, or
 * with a height of 0, `gang_width` consecutive linear ids. The scalar engine's gangs are single items.
 */
struct scl_code {
    uint64_t local_bytes; /* The kernel's own local variables: a multiple of SCL_MAX_ALIGNMENT. */
    uint64_t stack_bytes; /* The stack that the entry point needs, with room for the host functions below. */
    uint64_t gang_bytes;  /* Private arena for each gang of a group: a multiple of SCL_MAX_ALIGNMENT, often 0. */
    uint64_t gang_width;
    uint64_t gang_height;
    /* It has variables on the stack, which a wrong index overruns, or it calls a host function, which may go deep or
     * start fibers. Other code may run on an application's stack. */
    uint64_t needs_guarded_stack;
    uint64_t may_wait;          /* It has a loop whose end depends on what other work-items do meanwhile. */
    uint64_t shares_words;      /* It has atomic or volatile accesses to global memory. */
    uint64_t prefers_exclusion; /* It does so faster if scl_worker.is_exclusive is set, and it never waits. */
};

/* The two symbols that a compiled object exports. */
#define SCL_ENTRY_SYMBOL "scl.entry" /* scl_entry */
#define SCL_CODE_SYMBOL "scl.code"   /* const struct scl_code */

/* A program's variables are defined once, by the object of a kernel that the compiler makes up, and that constructs
 * them when it runs. Each other object imports those that it uses, by their place in the table. */
#define SCL_INITIALISER_NAME "scl.initialise"
#define SCL_VARIABLES_SYMBOL "scl.variables" /* const struct scl_span[] */
#define SCL_VARIABLE_PREFIX "scl.variable."

/* An object defines the constants that it uses as weak symbols, numbered by their place in the program. */
#define SCL_CONSTANT_PREFIX "scl.constant."

/* The least gap after a constant or a variable, and after local memory whose bounds are checked. */
#define SCL_SPARE_BYTES 1

static inline uint64_t scl_code_private_bytes(const struct scl_code *code, const uint64_t local_size[3])
{
    uint64_t width = code->gang_width, height = code->gang_height;
    if (height == 0)
        return (local_size[0] * local_size[1] * local_size[2] + width - 1) / width * code->gang_bytes;
    return (local_size[0] + width - 1) / width * ((local_size[1] + height - 1) / height) * local_size[2] *
           code->gang_bytes;
}

/* One argument of printf. Its elements follow it, padded to a multiple of 8 bytes, and then the next argument. */
struct scl_printf_argument {
    uint8_t kind;          /* An enum scl_printf_kind. */
    uint8_t element_bytes; /* After the language's default promotions, which leave vectors alone. */
    uint8_t element_count;
    uint8_t padding[5];
};

enum scl_printf_kind { SCL_PRINTF_INTEGER, SCL_PRINTF_FLOAT, SCL_PRINTF_POINTER };

/* Besides these host functions, an object may import SLEEF's functions (Sleef_*), and the few routines that LLVM's
 * code generator calls by itself: memcpy, memmove, memset, fma, floor and their like, and half conversions. */

/* Formats one call of printf. Returns 0, or -1 if it failed. */
int scl_host_printf(struct scl_worker *worker, const char *format, const void *arguments, uint64_t arguments_bytes);

/* Runs item(group, i) for each i below `count`, each on a fiber whose stack is the i-th `stack_bytes` of the private
 * arena. Fibers take turns in rising order, each until it returns or calls one of the functions below. Each run of
 * `width` fibers is a sub-group. */
void scl_host_run_fibers(struct scl_worker *worker, void (*item)(void *group, uint32_t index), void *group,
                         uint32_t count, uint64_t stack_bytes, uint32_t width);

/* The lanes that met, a bit each, and the word that each brought. */
struct scl_rendezvous {
    uint64_t lanes;
    uint64_t words[SCL_MAX_SUB_GROUP_SIZE];
};

/* Returns when no lane of the sub-group runs, or waits at a lower place. The result lasts until the fiber next waits.
 */
const struct scl_rendezvous *scl_host_rendezvous(struct scl_worker *worker, uint32_t place, uint64_t word);

/* Waits likewise, but also until the other sub-groups have had a turn. */
void scl_host_yield(struct scl_worker *worker, uint32_t place);

/* Returns when every other fiber of the group has reached a barrier or has ended. */
void scl_host_barrier(struct scl_worker *worker);

/* On the vector engine, a loop that may wait keeps a *watch*, which starts as `patience` and loses 1 on each trip. When
 * its low bits reach zero the gang calls this, with the number of lanes that go round again, and with whether it has
 * other lanes that could go on without them. The result is the new watch, whose top bits are the outcome.
 *
 * The call may return twice, once for each of two *splits* of the group. They take turns within the functions below.
 */
uint32_t scl_host_spin(struct scl_worker *worker, uint32_t watch, uint32_t patience, uint32_t spinning_count,
                       uint32_t has_others);

enum {
    SCL_SPIN_TRIPS = 0xffff,
    SCL_SPIN_WAS_STUCK = 1 << 26, /* At some look, no lane had left the loop since the one before. */
    SCL_SPIN_OUTCOME_SHIFT = 30,
    SCL_SPIN_EXCHANGE_PATIENCE = 8, /* Of a loop that retries an exchange, and the least. */
};
enum scl_spin_outcome { SCL_SPIN_KEEP_ALL, SCL_SPIN_KEEP_SPINNING, SCL_SPIN_KEEP_OTHERS, SCL_SPIN_LEAVE_GANG };

/* While the group is split, these are called before each gang, and at each barrier and the end. The first returns
 * whether the gang is to run. `is_last_region` promises that no barrier follows. */
uint32_t scl_host_spin_enter_gang(struct scl_worker *worker, uint32_t is_last_region);
void scl_host_spin_end_region(struct scl_worker *worker, uint32_t ends_group);

/* Says that the group may be waiting for another. It is cheap. */
void scl_host_spin_stall(struct scl_worker *worker);

/* Under SOFTCL_SHUFFLE: the fibers are to leave their next barrier in the order of their ids. */
void scl_host_line_up(struct scl_worker *worker);

/* Under SOFTCL_DEBUG: a work-item starts, or goes on after others have run. `ids` has its global id, its local id and
 * its group's id, in three words each. */
void scl_host_begin_turn(const uint64_t *ids);

/* Under SOFTCL_SHUFFLE: the byte that fills the kernel's private variable of this number at first. */
uint8_t scl_host_noise(uint32_t variable);

/* OpenCL C's ndrange_t. */
struct scl_block_range {
    uint32_t dimensions;
    uint64_t offset[3], global_size[3], local_size[3];
};

/* How a block's literal starts. What the block captured follows, and its kernel's first argument points to it all. */
struct scl_block_header {
    uint32_t bytes, alignment;
};

/* Enqueues the kernel of a block as a child of the running launch, or without `range` a marker. Queues and events are
 * the API's handles, and may be anything. Returns CLK_SUCCESS or CLK_ENQUEUE_FAILURE. */
int scl_host_enqueue(struct scl_worker *worker, void *queue, const struct scl_block_range *range, uint32_t wait_count,
                     void *const *wait_list, void **event_out, const char *name, const struct scl_block_header *literal,
                     uint32_t local_count, const uint64_t *local_bytes);
void *scl_host_default_queue(struct scl_worker *worker);

/* Of the kernel of a block. */
uint32_t scl_host_largest_group(struct scl_worker *worker, const char *name);
uint32_t scl_host_sub_group_size(struct scl_worker *worker, const char *name);

void *scl_host_create_event(struct scl_worker *worker);

/* Retains or releases by the sign of `change`. Returns whether the event was valid. */
int scl_host_count_event(struct scl_worker *worker, void *event, int change);
void scl_host_end_event(struct scl_worker *worker, void *event, int status);

/* Once the event is complete, `times_ns` has its command's time to its end, and to that of its children. */
void scl_host_capture_times(struct scl_worker *worker, void *event, uint64_t *times_ns);
