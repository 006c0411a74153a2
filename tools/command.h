/* What the subcommands of `softcl` share. Unlike the driver, the command owns its process, and ends it on an error. */
#pragma once

#include "abi/count.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* The exit status for wrong usage, and for input that cannot be used. */
#define SCL_EXIT_TROUBLE 2

struct json_t;

#define SCL_COMMAND(name, summary) int scl_command_##name(int argc, char **argv);
#include "tools/commands.def"
#undef SCL_COMMAND

/* Writes "softcl: " and the message to standard error, and exits with SCL_EXIT_TROUBLE. */
__attribute__((noreturn, format(printf, 1, 2))) void scl_command_fail(const char *format, ...);

/* The same, for what getopt_long has just refused. Its string of options must start with ":" or "+:". */
__attribute__((noreturn)) void scl_command_fail_option(int refusal, char **argv);

/* These fail the command when memory runs out. The caller frees the result. */
__attribute__((returns_nonnull)) void *scl_command_allocate(size_t bytes);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *scl_command_format(const char *format, ...);
__attribute__((returns_nonnull, format(printf, 1, 0))) char *scl_command_format_list(const char *format,
                                                                                     va_list arguments);

/* Writes the value to standard output, and frees it. NULL stands for one that held a path which is not UTF-8. */
void scl_command_print_json(struct json_t *value);

/* Fails the command if a setting makes no sense, since a job that ignored it would pass untested. Call it once, before
 * scl_settings. */
void scl_command_check_settings(void);

/* The value of an option that takes a whole number, of `least` or more. */
uint64_t scl_command_read_count(const char *option, const char *text, uint64_t least);

/* Sets a variable of the environment. */
void scl_command_set(const char *variable, const char *value);

/* Replaces this process by a program. If that cannot be, says why, and returns the exit status that a shell would. */
int scl_command_become(char **argv);

/* Fails the command if writing to `output` would destroy `input`, by whatever names they go. */
void scl_command_protect(const char *input, const char *output);

/* Makes the folders that lead to a file. */
void scl_command_make_folders_above(const char *path);

/* Makes a private folder under TMPDIR, and returns its absolute path, to be freed. */
__attribute__((returns_nonnull)) char *scl_command_make_temporary_folder(const char *purpose);

/* The whole of a file, with a NUL after it, to be freed. */
__attribute__((returns_nonnull)) char *scl_command_read(const char *path, size_t *bytes);

/* The absolute path of a file that comes with the command, to be freed. It lies beside the command in a build folder,
 * and otherwise in `installed_folder`, which is relative to the command's. */
__attribute__((returns_nonnull)) char *scl_command_find_shipped(const char *name, const char *installed_folder);
