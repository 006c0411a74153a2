/* The relocations that position-independent x86-64 code uses in the small code model. */
#include "runtime/arch/relocate.h"

#include <elf.h>
#include <string.h>

const uint16_t scl_arch_elf_machine = EM_X86_64;

void scl_arch_write_stub(struct scl_stub *stub, uint64_t address)
{
    /* jmp *-14(%rip); ud2 */
    *stub = (struct scl_stub){address, {0xff, 0x25, 0xf2, 0xff, 0xff, 0xff, 0x0f, 0x0b}};
}

static bool store(char *place, size_t capacity_bytes, uint64_t value, size_t bytes)
{
    if (bytes > capacity_bytes || (bytes == sizeof(int32_t) && (int64_t)value != (int32_t)value))
        return false;
    memcpy(place, &value, bytes);
    return true;
}

bool scl_arch_relocate(uint32_t type, char *place, size_t capacity_bytes, const struct scl_stub *symbol, int64_t addend)
{
    uint64_t relative = (uint64_t)addend - (uintptr_t)place;
    switch (type) {
    case R_X86_64_NONE:
        return true;
    case R_X86_64_64:
        return store(place, capacity_bytes, symbol->address + (uint64_t)addend, sizeof(int64_t));
    case R_X86_64_PC64:
        return store(place, capacity_bytes, symbol->address + relative, sizeof(int64_t));
    case R_X86_64_PC32:
        return store(place, capacity_bytes, symbol->address + relative, sizeof(int32_t));
    case R_X86_64_PLT32:
        return store(place, capacity_bytes, symbol->address + relative, sizeof(int32_t)) ||
               store(place, capacity_bytes, (uintptr_t)symbol->jump + relative, sizeof(int32_t));
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        return store(place, capacity_bytes, (uintptr_t)&symbol->address + relative, sizeof(int32_t));
    default:
        return false;
    }
}
