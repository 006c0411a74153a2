/* Tells LLVM which loads and stores cannot touch the same memory, so that it can keep a value in a register across the
 * others. `noalias` on the item function's parameters would also say that no barrier changes their memory.
 *
 * Requires: address spaces are inferred.
 * Ensures: each plain access to global or local memory has the alias scopes of the objects that it may reach.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/inspect.h"
#include "compiler/vector/analysis/objects.h"

#include <limits.h>
#include <string.h>

enum { SET_BITS = sizeof(scl_object_set) * CHAR_BIT };

static LLVMMetadataRef named_node(struct scl_unit *unit, const char *name, LLVMMetadataRef domain)
{
    LLVMMetadataRef operands[] = {LLVMMDStringInContext2(unit->context, name, strlen(name)), domain};
    return LLVMMDNodeInContext2(unit->context, operands, domain ? 2 : 1);
}

static void attach(struct scl_unit *unit, LLVMValueRef access, unsigned kind, const LLVMMetadataRef *scopes,
                   scl_object_set set)
{
    LLVMMetadataRef list[SET_BITS];
    size_t count = 0;
    for (; set; set &= set - 1)
        list[count++] = scopes[__builtin_ctz(set)];
    LLVMSetMetadata(access, kind, LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, list, count)));
}

bool scl_vector_separate_objects(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_objects objects = scl_objects_list(lowering);
    scl_object_set all = objects.global | objects.local;
    LLVMMetadataRef scopes[SET_BITS], domain = named_node(unit, "objects", NULL);
    for (unsigned i = 0; all >> i; i++)
        scopes[i] = named_node(unit, scl_unit_format(unit, "object %u", i), domain);
    unsigned inside = scl_attribute_metadata(unit, "alias.scope"), outside = scl_attribute_metadata(unit, "noalias");
    SCL_EACH_INSTRUCTION (access, lowering->item) {
        scl_object_set reached =
            scl_inspect_is_plain_access(access) ? scl_objects_reached(&objects, scl_inspect_address(access)) : 0;
        /* A generic pointer may reach private memory as well, which has no scope. */
        if (reached && reached != all && scl_inspect_space(scl_inspect_address(access)) != SCL_SPACE_GENERIC) {
            attach(unit, access, inside, scopes, reached);
            attach(unit, access, outside, scopes, all & ~reached);
        }
    }
    return true;
}
