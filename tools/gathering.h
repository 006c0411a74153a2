/* A private, temporary folder in which the processes of a command leave what they find. Errors fail the command. */
#pragma once

#include <stddef.h>

struct scl_gathering {
    char *folder;
    char *control_path;
    void *control; /* That file, mapped and shared with them. It starts as zeros. */
};

/* Names the folder in `variable`, for the programs that this one starts. It is removed when this process exits. Call it
 * at most once. */
struct scl_gathering scl_gathering_open(const char *purpose, const char *variable, const char *control_name,
                                        size_t control_bytes);
