/* Clang's front end, from source in memory to a module. */
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The folder that holds the files given in memory. Nothing under it is looked for on disk. */
#define SCL_CLANG_FOLDER "/<softcl>"

struct scl_clang_file {
    const char *path; /* Absolute. Of two files with one path, the first counts. */
    const char *text; /* A NUL follows it. */
    size_t bytes;
    uint64_t device, inode, type; /* Of a path that was found, as in struct scl_path_target. */
};

enum scl_clang_lookup { SCL_CLANG_ABSENT, SCL_CLANG_PRESENT, SCL_CLANG_READ };

struct scl_clang_request {
    const char *const *arguments; /* For `clang -cc1`. */
    size_t argument_count;
    const char *const *macros; /* Up to a NULL. Each is defined as 1, ahead of the arguments. */
    const struct scl_clang_file *files;
    size_t file_count;
    const char *shown_name;           /* What diagnostics and __FILE__ call the main file. */
    bool double_needs_pragma;         /* As OpenCL C 1.1 says, and Clang does not enforce. */
    const char *const *missing_words; /* Up to a NULL. The program may not use them. */
    /* Hears of every look at the real file system. Only a file that was read has a text. */
    void (*observe)(void *observer, enum scl_clang_lookup lookup, const struct scl_clang_file *file);
    void *observer;
};

struct scl_clang_outcome {
    LLVMModuleRef module; /* NULL if the source has errors. */
    bool time_was_read;
    bool has_standard_declarations; /* Each function that it calls and does not define was declared by Clang or us. */
};

/* Diagnostics go to `log`. */
struct scl_clang_outcome scl_clang_compile(LLVMContextRef context, const struct scl_clang_request *request, FILE *log);

#ifdef __cplusplus
}
#endif
