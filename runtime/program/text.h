/* Joins the strings of a program into its source. */
#pragma once

#include "abi/record.h"

/* Takes the arguments of clCreateProgramWithSource, and each enum scl_liberty that is not granted. A NUL follows the
 * text, and is not counted in its size. */
struct scl_record scl_text_join(size_t count, const char **strings, const size_t *lengths, uint64_t withheld);
