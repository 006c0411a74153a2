/* The compiler's whole interface: a job goes in, and a result comes out.
 *
 * Both are records without pointers, so they can be hashed, cached, or sent to another process. A result depends on
 * nothing but its job and the files that it lists. No tag or struct here outlives one build of the driver.
 */
#pragma once

#include "abi/record.h"
#include "abi/variant.h"

enum scl_job_kind {
    SCL_JOB_COMPILE = 1, /* Source to portable IR. */
    SCL_JOB_LINK,        /* Several pieces of portable IR to one. */
    SCL_JOB_READ_IL,     /* SPIR-V to portable IR. */
    SCL_JOB_GENERATE,    /* One kernel of an executable to native code. */
};

/* What OpenCL does not promise, and the default device accepts because other drivers do. Search for a name to find
 * where it is granted. docs/programs.md describes each. */
enum scl_liberty {
    SCL_LIBERTY_LONG_LONG = 1 << 0,
    SCL_LIBERTY_EMPTY_ASSEMBLY = 1 << 1,
    SCL_LIBERTY_CHAINED_COMPARISON = 1 << 2,
    SCL_LIBERTY_UNALIGNED_VECTORS = 1 << 3,
    SCL_LIBERTY_C_MATH = 1 << 4,
    SCL_LIBERTY_FOLDING = 1 << 5,
    SCL_LIBERTY_ARGUMENT_INFO = 1 << 6,
    SCL_LIBERTY_BYTES_AFTER_NUL = 1 << 7,
    SCL_LIBERTY_INNER_BYTE_ORDER_MARK = 1 << 8,
    SCL_LIBERTY_LOOSE_SPIRV = 1 << 9,
};

/* A star marks the fields that may repeat. */
enum scl_tag {
    /* Every job. */
    SCL_TAG_KIND = 1, /* A number: enum scl_job_kind. */
    SCL_TAG_WITHHELD, /* A number: each enum scl_liberty that is not granted. */

    /* Compiling and linking. */
    SCL_TAG_EXECUTABLE,     /* A number: 1 if the product must be a complete program, to be checked and described. */
    SCL_TAG_BITCODE,        /* (*) Portable IR: Clang's output for spir64. Also a result, and what is generated from. */
    SCL_TAG_FOREIGN_OPTION, /* (*) An option of another driver's, to be warned of. */

    /* Compiling. */
    SCL_TAG_SOURCE,
    SCL_TAG_LANGUAGE,       /* A number: the version of OpenCL C, such as 120. */
    SCL_TAG_CXX,            /* A number: 1 for the C++ for OpenCL that is based on that version. */
    SCL_TAG_DEVICE_VERSION, /* A number: the device's version of OpenCL, such as 300. */
    SCL_TAG_FEATURE,        /* (*) The name of an extension or an optional feature that the device has. */
    SCL_TAG_OPTION,         /* (*) A build option as the specification spells it, joined to its value. */
    SCL_TAG_FILE_NAME,      /* (*) An embedded header; in a result, a file that was read. Its text follows. */
    SCL_TAG_FILE_TEXT,
    SCL_TAG_SOURCE_NAME,     /* What diagnostics call the source, if it has a file of its own. */
    SCL_TAG_SAVED_FOLDER,    /* Asks for debug information, which says that the embedded headers are in this folder. */
    SCL_TAG_SAVED_NAME,      /* So is the source, by this name, unless it has one. */
    SCL_TAG_IS_REPEATED,     /* A number: 1 if the embedded headers include those that were once read from disk. */
    SCL_TAG_STAND_IN_FOLDER, /* Takes the place of every folder that the product names. Links and SPIR-V heed it too. */

    /* Reading SPIR-V, which heeds SCL_TAG_OPTION too. */
    SCL_TAG_IL,
    SCL_TAG_IL_CAPABILITY,  /* (*) A 32-bit word: a capability that the device has. */
    SCL_TAG_IL_EXTENSION,   /* (*) The name of an extension or an extended instruction set that it has. */
    SCL_TAG_SPECIALIZATION, /* (*) struct scl_specialization */

    /* Generating. */
    SCL_TAG_NAME,           /* The kernel's. */
    SCL_TAG_BITCODE_DIGEST, /* Stands for the bitcode in the key of the cache. The compiler ignores it. */
    SCL_TAG_VARIANT,        /* struct scl_variant_key */
    SCL_TAG_CPU,            /* struct scl_cpu */
    SCL_TAG_DUMP,           /* A number: 1 to ask for the IR after each step. In the result, that text. */
    SCL_TAG_VERIFY,         /* A number: 1 to have the IR verified after each step. */
    SCL_TAG_STEP, /* For tests: the PHASE/NAME of the last step to run. Given SCL_TAG_IR, it is also the first. */
    SCL_TAG_SKIP, /* Text: the PHASE/NAME of a step to switch off. */
    SCL_TAG_FORM, /* A number: SCL_TAG_IR or SCL_TAG_ASSEMBLY, to ask for that field in place of the object. */

    /* Results. */
    SCL_TAG_SUCCEEDED, /* A number: 1 if it did. */
    SCL_TAG_LOG,
    SCL_TAG_ABANDONED, /* A number: 1 if the job stopped halfway, and its process has lost the memory that it held. */
    SCL_TAG_SHORTAGE,  /* A number: 1 if it failed for want of something that another try may get. */
    SCL_TAG_TOOK_LIBERTY,  /* A number: 1 if it might have failed without an enum scl_liberty. */
    SCL_TAG_PATH_PRESENT,  /* (*) A path that was found. What it led to follows. */
    SCL_TAG_PATH_TARGET,   /* struct scl_path_target */
    SCL_TAG_TIME_WAS_READ, /* A number: 1 if the result holds the present time, or a file's. */
    SCL_TAG_PATH_ABSENT,   /* (*) A path that was tried in vain. */
    SCL_TAG_OBJECT,        /* An ELF object, as abi/kernel.h describes it. */
    SCL_TAG_IR,            /* The text of the IR that it is made from. */
    SCL_TAG_ASSEMBLY,
    SCL_TAG_REMARKS,  /* Lines that say why code is slower than it might be. */
    SCL_TAG_RECALLED, /* A number: 1 if the result is that of an earlier job, whose kernel had the same IR. */
    SCL_TAG_RIVALS,   /* struct scl_rivals */
    SCL_TAG_PLAN,     /* For SCL_VARIANT_EXPLAINED: lines that give the vector engine's plan. */

    /* For SCL_VARIANT_LINES, in the result. */
    SCL_TAG_LINE_FILE,   /* (*) Its path. */
    SCL_TAG_LINE_PLACE,  /* (*) struct scl_line_place */
    SCL_TAG_LINE_REMARK, /* (*) A number: a place. NAME follows, with a label, a colon and a sentence. */
    SCL_TAG_LINE_ROWS,   /* struct scl_line_row[] */

    /* An executable's description, in its result. */
    SCL_TAG_VARIABLE_BYTES,         /* A number: the size of its variables in the global address space. */
    SCL_TAG_LARGEST_VARIABLE_BYTES, /* A number. */
    SCL_TAG_LARGEST_CONSTANT_BYTES, /* A number. */
    SCL_TAG_INITIALISER,            /* A number: 1 if SCL_INITIALISER_NAME must run before any other kernel. */
    SCL_TAG_VARIABLE_NAME,          /* (*) For each variable in the initialiser's table. */
    SCL_TAG_HOST_VARIABLE,          /* (*) struct scl_host_variable. NAME follows. */
    SCL_TAG_KERNEL,     /* (*) struct scl_kernel_traits. NAME and ATTRIBUTES follow, and then its parameters. */
    SCL_TAG_ATTRIBUTES, /* As CL_KERNEL_ATTRIBUTES lists them. */
    SCL_TAG_PARAMETER,  /* (*) struct scl_parameter_traits. NAME, TYPE and BASE_TYPE follow. */
    SCL_TAG_TYPE,       /* As declared, without qualifiers. */
    SCL_TAG_BASE_TYPE,  /* The same with typedefs resolved. */
};

/* Clang takes two paths that lead to one file or folder as the same, so a result depends on which of them do. */
struct scl_path_target {
    uint64_t device, inode;
    uint64_t type; /* S_IFREG, S_IFDIR, or 0 for any other. */
};

/* The value of a specialisation constant. Program binaries store this. */
struct scl_specialization {
    uint64_t id;
    uint64_t bits; /* Zero-extended. */
};

/* A variable of the program that the host may read and write. */
struct scl_host_variable {
    uint64_t place; /* In the initialiser's table. */
    uint64_t bytes;
};

enum scl_kernel_flag {
    SCL_KERNEL_PRINTS = 1 << 0,
    /* Its results can depend on how the range is divided into work-groups. */
    SCL_KERNEL_OBSERVES_GROUPS = 1 << 1,
    /* Its language or its options promise that the local size divides the global size. */
    SCL_KERNEL_UNIFORM_GROUPS = 1 << 2,
    SCL_KERNEL_OBSERVES_SUB_GROUPS = 1 << 3,
    SCL_KERNEL_ENQUEUES = 1 << 4,
    /* Only other kernels enqueue it. These are described last. */
    SCL_KERNEL_OF_BLOCK = 1 << 5,
    SCL_KERNEL_MAY_LOOP = 1 << 6, /* In the program's own code. */
    SCL_KERNEL_POLLS = 1 << 7,    /* It uses what an atomic or a volatile access reads, or has a fence. */
    /* It has a collective, or a local variable aligned beyond SCL_MAX_ALIGNMENT, so no two groups can run as one. */
    SCL_KERNEL_NEEDS_OWN_GROUP = 1 << 8,
};

struct scl_kernel_traits {
    uint64_t local_bytes;      /* Its local variables, without padding. */
    uint64_t private_bytes;    /* One work-item's variables along the deepest chain of calls, before optimising. */
    uint64_t required_size[3]; /* reqd_work_group_size, or zeros. */
    uint64_t required_sub_group_size;  /* intel_reqd_sub_group_size, or 0. */
    uint64_t required_sub_group_count; /* SPIR-V's SubgroupsPerWorkgroup, or 0. */
    uint32_t flags;                    /* enum scl_kernel_flag */
    uint32_t parameter_count;
};

enum scl_parameter_kind {
    SCL_PARAMETER_VALUE,
    SCL_PARAMETER_GLOBAL,
    SCL_PARAMETER_CONSTANT,
    SCL_PARAMETER_LOCAL,
    SCL_PARAMETER_IMAGE,
    SCL_PARAMETER_SAMPLER,
    SCL_PARAMETER_PIPE,
    SCL_PARAMETER_QUEUE,
};

enum scl_qualifier {
    SCL_QUALIFIER_CONST = 1 << 0,
    SCL_QUALIFIER_RESTRICT = 1 << 1,
    SCL_QUALIFIER_VOLATILE = 1 << 2,
    SCL_QUALIFIER_READ = 1 << 3, /* Of an image or a pipe. read_write sets both this and the next. */
    SCL_QUALIFIER_WRITE = 1 << 4,
};

struct scl_parameter_traits {
    uint64_t bytes;      /* In the block of arguments. */
    uint32_t kind;       /* An enum scl_parameter_kind. */
    uint32_t qualifiers; /* enum scl_qualifier */
};

/* The stack that a job must be given. Clang recurses over the source's nesting. */
#define SCL_COMPILER_STACK_BYTES ((size_t)256 << 20)

/* Runs one job on the calling thread, in the default floating-point mode; any number may run at once. `result` starts
 * empty. A fatal error inside LLVM gives a result that has not succeeded, with a log. */
typedef void scl_compiler_entry(struct scl_bytes job, struct scl_record *result);
__attribute__((visibility("default"))) scl_compiler_entry scl_compiler_run;
