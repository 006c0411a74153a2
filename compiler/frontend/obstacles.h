/* Finds what would keep one instruction from getting code that the driver can load. */
#pragma once

#include "compiler/ir/unit.h"

/* Returns the reason, or NULL if there is none. The functions and variables that it names are not looked into. */
const char *scl_obstacles_find(struct scl_unit *unit, LLVMValueRef instruction);
