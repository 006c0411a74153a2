/* Shards are opened lazily, and only the bodies that are needed are read. Those bodies are then moved, not linked:
 * LLVM's linker walks the whole destination module on every call. */
#include "compiler/library/shards.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"

#include <llvm-c/BitReader.h>
#include <string.h>

static bool accepts(const struct scl_signature_type *formal, const struct scl_signature_type *actual)
{
    if (formal->scalar != actual->scalar || formal->width != actual->width || formal->is_pointer != actual->is_pointer)
        return false;
    if (formal->scalar == SCL_SCALAR_NAMED &&
        (formal->name.length != actual->name.length ||
         memcmp(formal->name.start, actual->name.start, formal->name.length) != 0))
        return false;
    return !formal->is_pointer || formal->space == actual->space ||
           (formal->space == SCL_SPACE_GENERIC && actual->space != SCL_SPACE_CONSTANT);
}

static bool overload_accepts(const char *mangled, const struct scl_signature *actual)
{
    struct scl_signature formal;
    if (!scl_signature_parse(&formal, mangled) || formal.count != actual->count)
        return false;
    for (unsigned i = 0; i < formal.count; i++)
        if (!accepts(&formal.parameters[i], &actual->parameters[i]))
            return false;
    return true;
}

/* The place of the first name that does not sort before `name`. */
static uint32_t search(const char *name)
{
    uint32_t first = 0, end = scl_overload_count;
    while (first < end) {
        uint32_t middle = first + (end - first) / 2;
        if (strcmp(scl_overload_names + scl_overloads[middle].name, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

const struct scl_overload *scl_shards_find_symbol(const char *name)
{
    uint32_t place = search(name);
    bool found = place < scl_overload_count && !strcmp(scl_overload_names + scl_overloads[place].name, name);
    return found ? &scl_overloads[place] : NULL;
}

const struct scl_overload *scl_shards_find(const struct scl_signature *signature)
{
    char prefix[80];
    size_t length = (size_t)snprintf(prefix, sizeof prefix, "_Z%zu%.*s", signature->name.length,
                                     (int)signature->name.length, signature->name.start);
    if (length >= sizeof prefix)
        return NULL;

    for (uint32_t first = search(prefix); first < scl_overload_count; first++) {
        const char *mangled = scl_overload_names + scl_overloads[first].name;
        if (strncmp(mangled, prefix, length) != 0)
            break;
        if (overload_accepts(mangled, signature))
            return &scl_overloads[first];
    }
    return NULL;
}

void scl_shards_init(struct scl_open_shards *shards, struct scl_unit *unit)
{
    *shards = (struct scl_open_shards){unit, SCL_NEW(unit, LLVMModuleRef, scl_shard_count)};
}

void scl_shards_finish(struct scl_open_shards *shards)
{
    for (uint32_t i = 0; i < scl_shard_count; i++)
        if (shards->modules[i])
            LLVMDisposeModule(shards->modules[i]);
}

static void copy_attributes(struct scl_unit *unit, LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    LLVMAttributeRef *attributes = SCL_NEW(unit, LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        if (!LLVMIsStringAttribute(attributes[i]))
            LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

static LLVMValueRef declare_like(struct scl_unit *unit, LLVMValueRef source, const char *name)
{
    LLVMValueRef function = LLVMAddFunction(unit->module, name, LLVMGlobalGetValueType(source));
    if (LLVMGetIntrinsicID(function))
        return function;
    LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(source));
    copy_attributes(unit, function, source, SCL_ON_FUNCTION);
    for (unsigned i = LLVMAttributeReturnIndex; i <= LLVMCountParams(source); i++)
        copy_attributes(unit, function, source, i);
    return function;
}

/* No store can change an image's view, which OpenCL C has no way to say. */
static void mark_if_invariant(struct scl_unit *unit, LLVMValueRef load)
{
    LLVMValueRef base = LLVMGetOperand(load, 0);
    while (LLVMIsAGetElementPtrInst(base))
        base = LLVMGetOperand(base, 0);
    if (scl_primitive_is(base, SCL_PRIMITIVE_VIEW))
        LLVMSetMetadata(load, scl_attribute_metadata(unit, "invariant.load"),
                        LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, NULL, 0)));
}

/* Returns the unit's counterpart of a shard's function. Shards have no other globals, and no recursion. */
static LLVMValueRef import(struct scl_unit *unit, uint32_t shard, LLVMValueRef source)
{
    const char *name = scl_inspect_name(source);
    if (LLVMGetLinkage(source) == LLVMInternalLinkage)
        name = scl_unit_format(unit, SCL_IMPORT_PREFIX "%u.%s", shard, name);
    else if (strncmp(name, "_Z", 2) == 0 || scl_shards_find_symbol(name))
        name = scl_unit_format(unit, SCL_IMPORT_PREFIX "%s", name);
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (!function)
        function = declare_like(unit, source, name);
    if (LLVMIsDeclaration(source) || !LLVMIsDeclaration(function))
        return function;

    scl_ir_read_body(source);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    for (unsigned i = 0; i < LLVMCountParams(source); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(source, i), LLVMGetParam(function, i));
    SCL_EACH_BLOCK (block, source) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(function, block);
        SCL_EACH_IN_BLOCK (step, block) {
            if (LLVMIsALoadInst(step))
                mark_if_invariant(unit, step);
            if (LLVMIsACallInst(step))
                LLVMSetOperand(step, (unsigned)LLVMGetNumOperands(step) - 1,
                               import(unit, shard, LLVMGetCalledValue(step)));
        }
    }
    return function;
}

LLVMValueRef scl_shards_open(struct scl_open_shards *shards, const struct scl_overload *overload)
{
    struct scl_unit *unit = shards->unit;
    const char *name = scl_overload_names + overload->name;
    LLVMModuleRef *module = &shards->modules[overload->shard];
    if (!*module) {
        const struct scl_shard *shard = &scl_shards[overload->shard];
        LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(shard->bitcode, shard->bytes, "", false);
        if (LLVMGetBitcodeModuleInContext2(unit->context, buffer, module)) {
            scl_unit_error(unit, "cannot read the built-in function %s", name);
            return NULL;
        }
    }
    return LLVMGetNamedFunction(*module, name);
}

LLVMValueRef scl_shards_import(struct scl_open_shards *shards, const struct scl_overload *overload)
{
    LLVMValueRef source = scl_shards_open(shards, overload);
    return source ? import(shards->unit, overload->shard, source) : NULL;
}
