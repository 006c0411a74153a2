/* Compiled to the seed of object.c: it has code, constants, variables, imports and several kinds of relocation. */
#include "abi/kernel.h"

#include <string.h>

const struct scl_code code __asm__(SCL_CODE_SYMBOL) = {.stack_bytes = 64};
char zeros[100];
char *pointers[] = {zeros, "text"};

void entry(size_t bytes) __asm__(SCL_ENTRY_SYMBOL);

void entry(size_t bytes)
{
    memcpy(pointers[0], pointers[1], bytes);
}
