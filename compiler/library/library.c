/* Decides where each built-in's body comes from: an overload set that emits it, a shard that has it, or a shard that
 * has its scalar or generic form. */
#include "compiler/library/library.h"

#include "compiler/library/c_math.h"
#include "compiler/library/derive.h"
#include "compiler/library/elements.h"
#include "compiler/library/overload_set.h"
#include "compiler/library/shards.h"

#include <string.h>

/* How to define one function. It has either an overload set or an overload. */
struct recipe {
    struct scl_signature signature;
    const struct scl_overload_set *set;
    const struct scl_overload *overload;
    bool is_elementwise;
    bool is_verbatim; /* The shard has this very symbol, whose name gives no signature. */

    LLVMValueRef function, imported;
    struct recipe *next;
};

/* The scalar function of which a vector overload is made. It is named element_NAME if it differs from NAME. */
static const struct scl_overload *find_element(struct scl_signature signature, LLVMTypeRef result)
{
    unsigned width = scl_elements_count(result);
    bool has_vector = false;
    for (unsigned i = 0; i < signature.count; i++) {
        struct scl_signature_type *parameter = &signature.parameters[i];
        if (parameter->scalar == SCL_SCALAR_NAMED || (parameter->width != 1 && parameter->width != width) ||
            (parameter->is_pointer && (parameter->width != width || i != signature.count - 1)))
            return NULL;
        has_vector |= parameter->width > 1;
        parameter->width = 1;
    }
    if (!has_vector)
        return NULL;

    char name[64];
    struct scl_signature special = signature;
    snprintf(name, sizeof name, "element_%.*s", (int)signature.name.length, signature.name.start);
    special.name = (struct scl_word){name, strlen(name)};
    const struct scl_overload *overload = scl_shards_find(&special);
    return overload ? overload : scl_shards_find(&signature);
}

static bool find_recipe(struct scl_unit *unit, LLVMValueRef declaration, struct recipe *recipe)
{
    static const struct scl_overload_set *const sets[] = {&scl_conversion_overloads, &scl_vload_overloads,
                                                          &scl_shuffle_overloads};
    struct scl_word name;
    name.start = LLVMGetValueName2(declaration, &name.length);
    scl_word_take(&name, SCL_IMPORT_PREFIX);
    LLVMTypeRef type = LLVMGlobalGetValueType(declaration), result = LLVMGetReturnType(type);
    *recipe = (struct recipe){.function = declaration};
    if (!scl_signature_parse(&recipe->signature, name.start) || !scl_signature_describes(&recipe->signature, type)) {
        recipe->signature.name = name;
        recipe->overload = scl_shards_find_symbol(name.start);
        recipe->is_verbatim = true;
        return recipe->overload != NULL;
    }

    for (size_t i = 0; i < SCL_COUNT(sets); i++)
        if (sets[i]->match(unit->context, &recipe->signature) == result) {
            recipe->set = sets[i];
            return true;
        }
    recipe->overload = scl_shards_find(&recipe->signature);
    if (!recipe->overload) {
        recipe->overload = find_element(recipe->signature, result);
        recipe->is_elementwise = true;
    }
    return recipe->overload != NULL;
}

bool scl_library_provides(struct scl_unit *unit, LLVMValueRef declaration, uint32_t *traits)
{
    struct recipe recipe;
    bool found = find_recipe(unit, declaration, &recipe);
    if (found && traits)
        *traits = recipe.overload ? recipe.overload->traits : 0;
    return found;
}

bool scl_library_agrees(struct scl_open_shards *shards, LLVMValueRef declaration)
{
    struct recipe recipe;
    if (!find_recipe(shards->unit, declaration, &recipe) || recipe.set)
        return recipe.set != NULL;
    LLVMValueRef source = scl_shards_open(shards, recipe.overload);
    if (!source)
        return false;
    LLVMTypeRef declared = LLVMGlobalGetValueType(declaration), defined = LLVMGlobalGetValueType(source);
    if (recipe.is_verbatim)
        return declared == defined;
    declared = LLVMGetReturnType(declared);
    return (recipe.is_elementwise ? LLVMGetElementType(declared) : declared) == LLVMGetReturnType(defined);
}

static void define(struct scl_unit *unit, const struct recipe *recipe)
{
    LLVMValueRef function = recipe->function;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMPositionBuilderAtEnd(unit->builder, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    LLVMValueRef result = recipe->set ? recipe->set->emit(unit, &recipe->signature, function)
                                      : scl_derive_emit(unit, &recipe->signature, function, recipe->imported);
    if (LLVMGetTypeKind(LLVMTypeOf(result)) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(unit->builder);
    else
        LLVMBuildRet(unit->builder, result);
}

/* Imports what the module needs, and lists the functions that must still be derived from that. Imports add
 * declarations at the module's end, so the same loop reaches them. */
static bool import_all(struct scl_open_shards *shards, struct recipe **to_derive)
{
    struct scl_unit *unit = shards->unit;
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function;
         function = LLVMGetNextFunction(function)) {
        struct recipe recipe;
        if (!LLVMIsDeclaration(function) || !LLVMGetFirstUse(function) || !find_recipe(unit, function, &recipe))
            continue;
        if (recipe.set) {
            define(unit, &recipe);
            continue;
        }
        recipe.imported = scl_shards_import(shards, recipe.overload);
        if (!recipe.imported)
            return false;
        if (recipe.imported != function) {
            recipe.next = *to_derive;
            *to_derive = SCL_NEW(unit, struct recipe, 1);
            **to_derive = recipe;
        }
    }
    return true;
}

bool scl_library_link(struct scl_unit *unit)
{
    struct scl_open_shards shards;
    struct recipe *to_derive = NULL;
    scl_c_math_replace(unit);
    scl_shards_init(&shards, unit);
    bool imported = import_all(&shards, &to_derive);
    scl_shards_finish(&shards);
    if (!imported)
        return false;

    for (const struct recipe *recipe = to_derive; recipe; recipe = recipe->next) {
        /* Retargeting gives every call one convention. */
        if (LLVMGlobalGetValueType(recipe->function) == LLVMGlobalGetValueType(recipe->imported)) {
            LLVMReplaceAllUsesWith(recipe->function, recipe->imported);
            LLVMDeleteFunction(recipe->function);
        } else {
            define(unit, recipe);
        }
    }
    return true;
}
