/* The relocations that position-independent AArch64 code uses in the small code model. */
#include "runtime/arch/relocate.h"

#include <elf.h>
#include <string.h>

const uint16_t scl_arch_elf_machine = EM_AARCH64;

enum { PAGE_BITS = 12, IN_PAGE = (1 << PAGE_BITS) - 1 };

void scl_arch_write_stub(struct scl_stub *stub, uint64_t address)
{
    /* ldr x16, .-8; br x16 */
    *stub = (struct scl_stub){address, {0xd0, 0xff, 0xff, 0x58, 0x00, 0x02, 0x1f, 0xd6}};
}

static bool fits(uint64_t value, unsigned bits)
{
    return value + (UINT64_C(1) << (bits - 1)) < UINT64_C(1) << bits;
}

/* Sets `bits` bits of the word at `place`, from `shift` up. */
static bool insert(char *place, uint64_t value, unsigned bits, unsigned shift)
{
    uint32_t word, mask = (uint32_t)((UINT64_C(1) << bits) - 1) << shift;
    memcpy(&word, place, sizeof word);
    word = (word & ~mask) | ((uint32_t)value << shift & mask);
    memcpy(place, &word, sizeof word);
    return true;
}

static bool insert_branch(char *place, uint64_t target)
{
    uint64_t distance = target - (uintptr_t)place;
    return fits(distance, 28) && insert(place, distance >> 2, 26, 0);
}

static bool insert_page(char *place, uint64_t target)
{
    uint64_t distance = (target & ~(uint64_t)IN_PAGE) - ((uintptr_t)place & ~(uint64_t)IN_PAGE);
    return fits(distance, 33) && insert(place, distance >> PAGE_BITS, 2, 29) &&
           insert(place, distance >> (PAGE_BITS + 2), 19, 5);
}

/* An instruction counts its offset in units of what it moves. */
static bool insert_offset(char *place, uint64_t target, unsigned unit_bytes)
{
    return target % unit_bytes == 0 && insert(place, (target & IN_PAGE) / unit_bytes, PAGE_BITS, 10);
}

bool scl_arch_relocate(uint32_t type, char *place, size_t capacity_bytes, const struct scl_stub *symbol, int64_t addend)
{
    uint64_t target = symbol->address + (uint64_t)addend, relative = target - (uintptr_t)place;
    bool is_wide = type == R_AARCH64_ABS64 || type == R_AARCH64_PREL64;
    if (type != R_AARCH64_NONE && capacity_bytes < (is_wide ? sizeof(uint64_t) : sizeof(uint32_t)))
        return false;
    switch (type) {
    case R_AARCH64_NONE:
        return true;
    case R_AARCH64_ABS64:
    case R_AARCH64_PREL64:
        memcpy(place, type == R_AARCH64_ABS64 ? &target : &relative, sizeof target);
        return true;
    case R_AARCH64_PREL32:
        return fits(relative, 32) && insert(place, relative, 32, 0);
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26:
        return insert_branch(place, target) || (addend == 0 && insert_branch(place, (uintptr_t)symbol->jump));
    case R_AARCH64_ADR_PREL_PG_HI21:
        return insert_page(place, target);
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC:
        return insert_offset(place, target, 1);
    case R_AARCH64_LDST16_ABS_LO12_NC:
        return insert_offset(place, target, 2);
    case R_AARCH64_LDST32_ABS_LO12_NC:
        return insert_offset(place, target, 4);
    case R_AARCH64_LDST64_ABS_LO12_NC:
        return insert_offset(place, target, 8);
    case R_AARCH64_LDST128_ABS_LO12_NC:
        return insert_offset(place, target, 16);
    case R_AARCH64_ADR_GOT_PAGE:
        return addend == 0 && insert_page(place, (uintptr_t)&symbol->address);
    case R_AARCH64_LD64_GOT_LO12_NC:
        return addend == 0 && insert_offset(place, (uintptr_t)&symbol->address, sizeof symbol->address);
    default:
        return false;
    }
}
