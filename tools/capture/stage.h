/* What a replay sets up on a driver. Errors fail the command. */
#pragma once

#include "tools/capture/relocation.h"
#include "tools/device.h"

struct scl_stage {
    struct scl_capture *capture;
    struct scl_device device;
    bool is_softcl; /* Of this very build, which offers the functions of icd/kernel/listing.h. */
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    /* For each block. */
    cl_mem *objects;
    uint64_t *addresses; /* Or 0. */
};

/* An extension's function, or NULL. */
void *scl_stage_find(const struct scl_stage *stage, const char *name);

/* Fails the command, saying that the driver cannot do `what`, unless the status is CL_SUCCESS. */
void scl_stage_check(cl_int status, const char *what);

/* tools/capture/program.c */

/* Sets the program and the kernel, with the file at `edited` in the place of the kernel's source unless that is NULL,
 * and likewise `options`. Returns false, having printed the log, if they do not build. */
bool scl_stage_build(struct scl_stage *stage, const char *edited, const char *options);

/* tools/capture/variables.c */

/* Kernels that give any driver's host a way to the variables, to be put after the source and freed. */
char *scl_stage_variable_kernels(const struct scl_capture *capture);

/* Sets the addresses of those variables and constants that can be found. Running the kernel may add constants. */
void scl_stage_locate_variables(struct scl_stage *stage);

/* Copies a variable that has an address from `data`, or to it. */
void scl_stage_copy_variable(const struct scl_stage *stage, size_t place, char *data, bool writes);

/* tools/capture/memory.c */

/* Makes the blocks, all but the variables, and sets their objects and addresses. */
void scl_stage_create_memory(struct scl_stage *stage);

/* Copies a block that has contents from `data`, or to it. A variable without an address is passed over. */
void scl_stage_copy(const struct scl_stage *stage, size_t place, char *data, bool writes);

/* Tells the kernel of the blocks that it may reach through pointers. */
void scl_stage_declare_pointers(const struct scl_stage *stage);

/* Sets an argument to an address in a block, or to 0. */
cl_int scl_stage_set_pointer(const struct scl_stage *stage, cl_uint index, uint64_t address);

/* Makes what only the checker can see as it was: the mappings and the unset bits. Returns the mapped pointers, which go
 * to the second function after the launch. */
void **scl_stage_restore_shadows(const struct scl_stage *stage);
void scl_stage_unmap(const struct scl_stage *stage, void **pointers);

void scl_stage_release_memory(const struct scl_stage *stage);
