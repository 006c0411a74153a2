/* What a built-in function's mangled name says. */
#pragma once

#include "compiler/ir/unit.h"

/* Integers come in pairs, signed then unsigned, and each pair is twice the size of the one before. */
enum scl_scalar {
    SCL_SCALAR_CHAR,
    SCL_SCALAR_UCHAR,
    SCL_SCALAR_SHORT,
    SCL_SCALAR_USHORT,
    SCL_SCALAR_INT,
    SCL_SCALAR_UINT,
    SCL_SCALAR_LONG,
    SCL_SCALAR_ULONG,
    SCL_SCALAR_HALF,
    SCL_SCALAR_FLOAT,
    SCL_SCALAR_DOUBLE,
    SCL_SCALAR_VOID,
    SCL_SCALAR_NAMED, /* An image, a sampler, an event or an enumeration. */
};

/* A run of characters in a mangled name. */
struct scl_word {
    const char *start;
    size_t length;
};

/* A value, or a pointer to one. Qualifiers are dropped, _Atomic too. */
struct scl_signature_type {
    enum scl_scalar scalar;
    unsigned width; /* 1 unless it is a vector. */
    bool is_pointer;
    enum scl_space space;
    struct scl_word name; /* Of a named type. */
};

enum { SCL_MAX_PARAMETERS = 13 };

struct scl_signature {
    struct scl_word name;
    unsigned count;
    struct scl_signature_type parameters[SCL_MAX_PARAMETERS];
};

/* Returns false if no built-in could have this name. The signature points into `mangled`. */
bool scl_signature_parse(struct scl_signature *signature, const char *mangled);

/* Whether a function of this type takes the parameters that the signature names. */
bool scl_signature_describes(const struct scl_signature *signature, LLVMTypeRef function_type);

/* If the word starts with `prefix`, removes that and returns true. */
bool scl_word_take(struct scl_word *word, const char *prefix);

/* Removes a vector's width from the start of the word. Returns it, or 1 if there is none. */
unsigned scl_word_take_width(struct scl_word *word);

static inline bool scl_scalar_is_integer(enum scl_scalar scalar)
{
    return scalar <= SCL_SCALAR_ULONG;
}

static inline bool scl_scalar_is_real(enum scl_scalar scalar)
{
    return scalar >= SCL_SCALAR_HALF && scalar <= SCL_SCALAR_DOUBLE;
}

static inline bool scl_scalar_is_number(enum scl_scalar scalar)
{
    return scalar <= SCL_SCALAR_DOUBLE;
}

static inline bool scl_scalar_is_signed_integer(enum scl_scalar scalar)
{
    return scl_scalar_is_integer(scalar) && scalar % 2 == 0;
}

/* These two require a number. */
static inline unsigned scl_scalar_bits(enum scl_scalar scalar)
{
    return scl_scalar_is_integer(scalar) ? 8U << scalar / 2 : 16U << (scalar - SCL_SCALAR_HALF);
}

LLVMTypeRef scl_scalar_type(LLVMContextRef context, enum scl_scalar scalar, unsigned width);
