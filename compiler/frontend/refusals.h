/* Collects the reasons why a program cannot be run, and writes them to the log with their lines. */
#pragma once

#include "compiler/ir/unit.h"

/* Starts as zeros. Only the first few are kept, and no text twice. */
struct scl_refusals {
    struct {
        LLVMValueRef place;
        const char *text;
    } items[20];
    unsigned count;
};

/* `place` is an instruction, a function, a variable or NULL. `text` lives as long as the unit. Returns false. */
bool scl_refusals_add(struct scl_refusals *refusals, LLVMValueRef place, const char *text);

void scl_refusals_report(struct scl_unit *unit, const struct scl_refusals *refusals);

/* What the source calls a function or a variable. */
const char *scl_refusals_name(struct scl_unit *unit, LLVMValueRef symbol);
