/* What processes leave in the folder that `softcl capture` or `softcl check --capture` gives them. Nothing here
 * outlives one run: the command makes the stored format from it. */
#pragma once

#include "runtime/process/exchange.h"

#include <stdbool.h>

/* A struct scl_capture_control that every process maps. */
#define SCL_CAPTURE_CONTROL "control"

enum { SCL_CAPTURE_KERNEL_SLOTS = 8192, SCL_CAPTURE_PATTERN_BYTES = 4096 };

struct scl_capture_control {
    char pattern[SCL_CAPTURE_PATTERN_BYTES]; /* Constant, as is the next. */
    uint64_t wanted; /* Which of the matching launches, from 1. With 0, each in which the checker finds an error. */
    _Atomic uint64_t match_count, saved_count;
    _Atomic int error; /* The errno of a capture that was lost. */
    struct scl_launched_kernel {
        struct scl_exchange_key key;
        _Atomic uint64_t launch_count;
    } kernels[SCL_CAPTURE_KERNEL_SLOTS];
};

/* A capture's files are named NUMBER.BLOCK.ENDING. Its number counts from 1. */
#define SCL_CAPTURE_FILE "%s/%lu.%zu.%s"
#define SCL_CAPTURE_BEFORE "before"
#define SCL_CAPTURE_UNSET "unset" /* A bit for each that the checker holds to be unset. Only if there are any. */
#define SCL_CAPTURE_AFTER "after" /* Only if the block has changed. */
/* These two count as block 0's, and each is written after the files that it stands for. */
#define SCL_CAPTURE_LAUNCH "launch"     /* A record of the tags below. */
#define SCL_CAPTURE_FINISHED "finished" /* Empty. The launch has succeeded. */

/* The settings that decide what kind of device a launch ran on. */
#define SCL_CAPTURE_SETTINGS                                                                                           \
    "SOFTCL_PROFILE", "SOFTCL_LIMITS", "SOFTCL_EXTENSIONS", "SOFTCL_SUB_GROUP_SIZE", "SOFTCL_CPU"

/* A star marks the fields that may repeat. */
enum scl_capture_tag {
    SCL_CAPTURE_KERNEL = 1,
    SCL_CAPTURE_SETTING,     /* (*) Its variable. TEXT follows. */
    SCL_CAPTURE_RANGE,       /* struct scl_launch, with the local size that was asked for. */
    SCL_CAPTURE_CHOSEN_SIZE, /* uint64_t[3]: the local size that the driver chose, if that matters. */
    SCL_CAPTURE_QUEUE_BYTES, /* A number: the size of the default queue on the device. */
    SCL_CAPTURE_ONE_THREAD,  /* A number: 1 if the launch was kept to one. */
    SCL_CAPTURE_FLUSHES,     /* A number: 1 if denormals are flushed. */
    SCL_CAPTURE_BINARY,      /* In the place of the units, if the text of one is not at hand. */
    SCL_CAPTURE_UNIT,        /* (*) A record of the next six. */
    SCL_CAPTURE_SOURCE,
    SCL_CAPTURE_IL,
    SCL_CAPTURE_OPTIONS,
    SCL_CAPTURE_INCLUDE_FOLDER, /* (*) */
    SCL_CAPTURE_HEADER,         /* (*) Its name. TEXT follows. */
    SCL_CAPTURE_CONSTANT,       /* (*) A uint32_t: the id of a specialisation constant. TEXT follows, with its bytes. */
    SCL_CAPTURE_ARGUMENT,       /* (*) struct scl_captured_argument. NAME, TYPE and TEXT follow. */
    SCL_CAPTURE_BLOCK,          /* (*) struct scl_captured_block. NAME and TYPE follow. */
    SCL_CAPTURE_MAPPING,        /* (*) struct scl_captured_mapping */
    SCL_CAPTURE_NAME,
    SCL_CAPTURE_TYPE,
    SCL_CAPTURE_TEXT,
    SCL_CAPTURE_END, /* Comes last. */
};

enum scl_block_kind {
    SCL_BLOCK_BUFFER,
    SCL_BLOCK_IMAGE,
    SCL_BLOCK_SVM,
    SCL_BLOCK_USM_HOST,
    SCL_BLOCK_USM_DEVICE,
    SCL_BLOCK_USM_SHARED,
    SCL_BLOCK_VARIABLE,
    SCL_BLOCK_CONSTANT, /* Only where it lies, for the sake of pointers to it. */
};

#define SCL_NO_BLOCK SIZE_MAX

/* A *block* is a piece of memory that the launch can reach. */
struct scl_captured_block {
    enum scl_block_kind kind;
    bool is_reached; /* By the kernel itself, and not only through the blocks that lie in it. */
    bool is_freed;
    uint64_t parent, offset; /* The earlier block whose bytes it uses, or SCL_NO_BLOCK. */
    uint64_t bytes;          /* An image that has its own is packed, level after level. */
    uint64_t flags;          /* As it was made with. */
    uint64_t address;        /* 0 unless pointers may lead to it. */
    uint64_t place;          /* Among the program's variables, or its constants. */
    struct scl_captured_image {
        uint32_t type, order, channel; /* The API's values. */
        uint32_t level_count;
        uint64_t size[3];   /* The third counts the layers of any array. */
        uint64_t row_pitch; /* In a parent. */
    } image;
};

static inline bool scl_block_has_contents(const struct scl_captured_block *block)
{
    return block->parent == SCL_NO_BLOCK && !block->is_freed && block->kind != SCL_BLOCK_CONSTANT;
}

/* A box of a block that the host has mapped: in bytes of a buffer, or texels of an image. */
struct scl_captured_mapping {
    uint64_t block, origin[3], region[3];
    bool writes;
};

enum scl_argument_kind {
    SCL_ARGUMENT_VALUE,
    SCL_ARGUMENT_MEMORY,
    SCL_ARGUMENT_POINTER,
    SCL_ARGUMENT_LOCAL,
    SCL_ARGUMENT_SAMPLER,
    SCL_ARGUMENT_QUEUE,
    SCL_ARGUMENT_PIPE,
};

struct scl_captured_argument {
    enum scl_argument_kind kind;
    uint64_t number; /* A block, an address, or the bytes of local memory or of a queue. */
    struct scl_captured_sampler {
        uint32_t normalized, addressing, filter, level_filter; /* The API's values. */
        float least_lod, greatest_lod;
    } sampler;
};
