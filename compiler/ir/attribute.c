/* Attributes and metadata by name. */
#include "compiler/ir/attribute.h"

#include <string.h>

static unsigned kind_of(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef scl_attribute_get(LLVMValueRef holder, LLVMAttributeIndex index, const char *name)
{
    return LLVMIsAFunction(holder) ? LLVMGetEnumAttributeAtIndex(holder, index, kind_of(name))
                                   : LLVMGetCallSiteEnumAttribute(holder, index, kind_of(name));
}

void scl_attribute_remove(LLVMValueRef holder, LLVMAttributeIndex index, const char *name)
{
    if (LLVMIsAFunction(holder))
        LLVMRemoveEnumAttributeAtIndex(holder, index, kind_of(name));
    else
        LLVMRemoveCallSiteEnumAttribute(holder, index, kind_of(name));
}

void scl_attribute_add(struct scl_unit *unit, LLVMValueRef holder, LLVMAttributeIndex index, const char *name,
                       uint64_t value)
{
    LLVMAttributeRef attribute = LLVMCreateEnumAttribute(unit->context, kind_of(name), value);
    if (LLVMIsAFunction(holder))
        LLVMAddAttributeAtIndex(holder, index, attribute);
    else
        LLVMAddCallSiteAttribute(holder, index, attribute);
}

void scl_attribute_add_by_value(LLVMValueRef function, unsigned parameter, LLVMTypeRef type)
{
    LLVMAddAttributeAtIndex(function, parameter + 1,
                            LLVMCreateTypeAttribute(LLVMGetTypeContext(type), kind_of("byval"), type));
}

void scl_attribute_add_range(struct scl_unit *unit, LLVMValueRef function, unsigned parameter, uint64_t low,
                             uint64_t high)
{
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetParam(function, parameter)));
    LLVMAddAttributeAtIndex(function, parameter + 1,
                            LLVMCreateConstantRangeAttribute(unit->context, kind_of("range"), bits, &low, &high));
}

void scl_attribute_clear(struct scl_unit *unit, LLVMValueRef function)
{
    unsigned count = LLVMGetAttributeCountAtIndex(function, SCL_ON_FUNCTION), length;
    LLVMAttributeRef *attributes = SCL_NEW(unit, LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(function, SCL_ON_FUNCTION, attributes);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMIsStringAttribute(attributes[i])) {
            const char *name = LLVMGetStringAttributeKind(attributes[i], &length);
            LLVMRemoveStringAttributeAtIndex(function, SCL_ON_FUNCTION, name, length);
        } else {
            LLVMRemoveEnumAttributeAtIndex(function, SCL_ON_FUNCTION, LLVMGetEnumAttributeKind(attributes[i]));
        }
    }
}

unsigned scl_attribute_metadata(const struct scl_unit *unit, const char *name)
{
    return LLVMGetMDKindIDInContext(unit->context, name, (unsigned)strlen(name));
}
