/* Parses the part of the Itanium mangling that OpenCL C's built-in functions use. */
#include "compiler/library/signature.h"

#include <string.h>

enum { MAX_SUBSTITUTIONS = 4 * SCL_MAX_PARAMETERS };

struct parser {
    struct scl_word rest;
    struct scl_signature_type substitutions[MAX_SUBSTITUTIONS]; /* The compound types so far: S_, S0_, S1_... */
    unsigned substitution_count;
};

bool scl_word_take(struct scl_word *word, const char *prefix)
{
    size_t length = strlen(prefix);
    if (length > word->length || memcmp(word->start, prefix, length) != 0)
        return false;
    *word = (struct scl_word){word->start + length, word->length - length};
    return true;
}

unsigned scl_word_take_width(struct scl_word *word)
{
    static const struct {
        const char *text;
        unsigned width;
    } widths[] = {{"2", 2}, {"3", 3}, {"4", 4}, {"8", 8}, {"16", 16}};
    for (size_t i = 0; i < SCL_COUNT(widths); i++)
        if (scl_word_take(word, widths[i].text))
            return widths[i].width;
    return 1;
}

/* Takes a number of up to three digits. */
static bool take_number(struct scl_word *word, size_t *number)
{
    size_t digits = strspn(word->start, "0123456789");
    if (digits == 0 || digits > 3)
        return false;
    for (*number = 0; digits > 0; digits--, word->length--)
        *number = *number * 10 + (size_t)(*word->start++ - '0');
    return true;
}

static bool take_name(struct scl_word *word, struct scl_word *name)
{
    if (!take_number(word, &name->length) || name->length > word->length)
        return false;
    name->start = word->start;
    *word = (struct scl_word){word->start + name->length, word->length - name->length};
    return true;
}

static bool take_scalar(struct scl_word *word, enum scl_scalar *scalar)
{
    static const char codes[][3] = {"c", "h", "s", "t", "i", "j", "l", "m", "Dh", "f", "d", "v"};
    for (*scalar = SCL_SCALAR_CHAR; *scalar <= SCL_SCALAR_VOID; ++*scalar)
        if (scl_word_take(word, codes[*scalar]))
            return true;
    return false;
}

static bool remember(struct parser *parser, const struct scl_signature_type *type)
{
    if (parser->substitution_count == MAX_SUBSTITUTIONS)
        return false;
    parser->substitutions[parser->substitution_count++] = *type;
    return true;
}

static bool parse_value(struct parser *parser, struct scl_signature_type *type)
{
    struct scl_word *rest = &parser->rest;
    *type = (struct scl_signature_type){.width = 1};
    if (scl_word_take(rest, "S")) {
        size_t index = 0;
        if (take_number(rest, &index))
            index++;
        if (!scl_word_take(rest, "_") || index >= parser->substitution_count)
            return false;
        *type = parser->substitutions[index];
        return true;
    }
    if (scl_word_take(rest, "Dv")) {
        type->width = scl_word_take_width(rest);
        return type->width > 1 && scl_word_take(rest, "_") && take_scalar(rest, &type->scalar) &&
               scl_scalar_is_number(type->scalar) && remember(parser, type);
    }
    if (scl_word_take(rest, "U7_Atomic"))
        return take_scalar(rest, &type->scalar) && remember(parser, type);
    if (take_scalar(rest, &type->scalar))
        return true;
    type->scalar = SCL_SCALAR_NAMED;
    return take_name(rest, &type->name) && remember(parser, type);
}

static bool parse_parameter(struct parser *parser, struct scl_signature_type *type)
{
    struct scl_word *rest = &parser->rest;
    if (!scl_word_take(rest, "P"))
        return parse_value(parser, type);

    size_t space = SCL_SPACE_PRIVATE;
    if (scl_word_take(rest, "U3AS")) {
        if (rest->length == 0 || *rest->start < '0' || *rest->start > '0' + SCL_SPACE_GENERIC)
            return false;
        space = (size_t)(*rest->start++ - '0');
        rest->length--;
    }
    scl_word_take(rest, "V");
    scl_word_take(rest, "K");
    if (!parse_value(parser, type) || type->is_pointer)
        return false;
    /* In OpenCL C every pointee has an address space, even where that is not spelled, so it is a type of its own. */
    type->space = (enum scl_space)space;
    if (!remember(parser, type))
        return false;
    type->is_pointer = true;
    return remember(parser, type);
}

bool scl_signature_parse(struct scl_signature *signature, const char *mangled)
{
    struct parser parser;
    parser.rest = (struct scl_word){mangled, strlen(mangled)};
    parser.substitution_count = 0;
    signature->count = 0;
    if (!scl_word_take(&parser.rest, "_Z") || !take_name(&parser.rest, &signature->name))
        return false;
    if (strcmp(parser.rest.start, "v") == 0)
        return true;
    for (; parser.rest.length > 0 && signature->count < SCL_MAX_PARAMETERS; signature->count++)
        if (!parse_parameter(&parser, &signature->parameters[signature->count]))
            return false;
    return signature->count > 0 && parser.rest.length == 0;
}

static bool describes(const struct scl_signature_type *parameter, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (parameter->is_pointer)
        return kind == LLVMPointerTypeKind && LLVMGetPointerAddressSpace(type) == parameter->space;
    if (parameter->scalar == SCL_SCALAR_NAMED)
        return kind == LLVMTargetExtTypeKind || kind == LLVMIntegerTypeKind;
    return scl_scalar_is_number(parameter->scalar) &&
           type == scl_scalar_type(LLVMGetTypeContext(type), parameter->scalar, parameter->width);
}

bool scl_signature_describes(const struct scl_signature *signature, LLVMTypeRef function_type)
{
    if (LLVMIsFunctionVarArg(function_type) || LLVMCountParamTypes(function_type) != signature->count)
        return false;
    LLVMTypeRef types[SCL_MAX_PARAMETERS];
    LLVMGetParamTypes(function_type, types);
    for (unsigned i = 0; i < signature->count; i++)
        if (!describes(&signature->parameters[i], types[i]))
            return false;
    return true;
}

LLVMTypeRef scl_scalar_type(LLVMContextRef context, enum scl_scalar scalar, unsigned width)
{
    LLVMTypeRef element = scalar == SCL_SCALAR_HALF     ? LLVMHalfTypeInContext(context)
                          : scalar == SCL_SCALAR_FLOAT  ? LLVMFloatTypeInContext(context)
                          : scalar == SCL_SCALAR_DOUBLE ? LLVMDoubleTypeInContext(context)
                                                        : LLVMIntTypeInContext(context, scl_scalar_bits(scalar));
    return width > 1 ? LLVMVectorType(element, width) : element;
}
