/* What the code loader needs from each architecture's folder. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The e_machine of objects that can run here. */
extern const uint16_t scl_arch_elf_machine;

/* Each symbol has one of these near the code, so that it can be reached from there wherever it is. */
struct scl_stub {
    uint64_t address;
    unsigned char jump[8]; /* Code that goes on to `address`. */
};

void scl_arch_write_stub(struct scl_stub *stub, uint64_t address);

/* Applies one relocation at `place`, which has `capacity_bytes` left of its section. Returns false for an unknown type,
 * or a value that does not fit. */
bool scl_arch_relocate(uint32_t type, char *place, size_t capacity_bytes, const struct scl_stub *symbol,
                       int64_t addend);
