/* The vector data load and store functions, and those that keep floats in memory as halves. */
#include "compiler/library/conversion.h"
#include "compiler/library/elements.h"
#include "compiler/library/overload_set.h"

struct access {
    bool stores;
    bool is_aligned; /* To the whole vector, and then three elements take the room of four. */
    unsigned width;
    enum scl_scalar in_memory, in_register;
    enum scl_rounding rounding;
};

static bool parse(const struct scl_signature *signature, struct access *access)
{
    struct scl_word name = signature->name;
    *access = (struct access){.stores = scl_word_take(&name, "vstore")};
    if ((!access->stores && !scl_word_take(&name, "vload")) || signature->count != 2U + access->stores)
        return false;
    access->is_aligned = scl_word_take(&name, "a_half");
    bool converts = access->is_aligned || scl_word_take(&name, "_half");
    access->width = scl_word_take_width(&name);
    if (access->stores && converts)
        access->rounding = scl_conversion_take_rounding(&name);

    const struct scl_signature_type *data = signature->parameters, *offset = data + access->stores,
                                    *pointer = offset + 1;
    access->in_memory = pointer->scalar;
    access->in_register = access->stores ? data->scalar : converts ? SCL_SCALAR_FLOAT : pointer->scalar;
    if (name.length > 0 || offset->scalar != SCL_SCALAR_ULONG || offset->width > 1 || offset->is_pointer ||
        !pointer->is_pointer || pointer->width > 1 || !scl_scalar_is_number(pointer->scalar))
        return false;
    if (access->stores && (data->is_pointer || data->width != access->width))
        return false;
    return converts ? access->in_memory == SCL_SCALAR_HALF && scl_scalar_is_real(access->in_register)
                    : access->in_memory == access->in_register;
}

static LLVMTypeRef match(LLVMContextRef context, const struct scl_signature *signature)
{
    struct access access;
    if (!parse(signature, &access))
        return NULL;
    return access.stores ? LLVMVoidTypeInContext(context) : scl_scalar_type(context, access.in_register, access.width);
}

/* A vector of three touches three elements, so long as its alignment promises no fourth. */
static LLVMValueRef emit(struct scl_unit *unit, const struct scl_signature *signature, LLVMValueRef function)
{
    LLVMBuilderRef builder = unit->builder;
    struct access access;
    parse(signature, &access);
    LLVMTypeRef element = scl_scalar_type(unit->context, access.in_memory, 1);
    LLVMTypeRef step = LLVMArrayType2(element, access.is_aligned && access.width == 3 ? 4 : access.width);
    LLVMValueRef offset = LLVMGetParam(function, access.stores);
    LLVMValueRef address = LLVMBuildGEP2(builder, step, LLVMGetParam(function, access.stores + 1), &offset, 1, "");
    unsigned alignment = scl_scalar_bits(access.in_memory) / 8;

    if (access.stores) {
        struct scl_conversion conversion = {access.in_register, access.in_memory, false, access.rounding};
        LLVMValueRef data = scl_conversion_emit(unit, conversion, LLVMGetParam(function, 0));
        LLVMValueRef store = LLVMBuildStore(builder, data, address);
        LLVMSetAlignment(store, alignment);
        return store;
    }
    LLVMValueRef data =
        LLVMBuildLoad2(builder, scl_scalar_type(unit->context, access.in_memory, access.width), address, "");
    LLVMSetAlignment(data, alignment);
    return scl_conversion_emit(unit, (struct scl_conversion){.from = access.in_memory, .to = access.in_register}, data);
}

const struct scl_overload_set scl_vload_overloads = {match, emit};
