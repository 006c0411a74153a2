/* The front half of the compiler: from source to the portable IR of a program, and its description.
 *
 * Each step returns false with the reason in the unit's log.
 */
#pragma once

#include "abi/job.h"
#include "compiler/ir/unit.h"

/* Sets unit->module from a job's source, and adds to `result` what it saw of the file system. */
bool scl_compile_source(struct scl_unit *unit, struct scl_bytes job, struct scl_record *result);

/* The same, with the line of every instruction and variable. That is slower, so it is only for explaining a refusal. */
bool scl_compile_with_lines(struct scl_unit *unit, struct scl_bytes job, struct scl_record *result);

/* Sets unit->module to all of a job's pieces of bitcode, linked. */
bool scl_link_programs(struct scl_unit *unit, struct scl_bytes job);

/* Checks that every kernel of unit->module can be given code, and adds their descriptions to `result`. */
bool scl_describe_program(struct scl_unit *unit, struct scl_bytes job, struct scl_record *result);

/* The text that follows Clang's own header, and what must be done to Clang's output. */
extern const char scl_handles_header[];
void scl_handles_mend_comparisons(struct scl_unit *unit);
