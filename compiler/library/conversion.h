/* Conversions between numbers, in every rounding mode. */
#pragma once

#include "compiler/library/signature.h"

enum scl_rounding {
    SCL_ROUND_DEFAULT, /* Toward zero for an integer, else to the nearest. */
    SCL_ROUND_NEAREST,
    SCL_ROUND_ZERO,
    SCL_ROUND_UP,
    SCL_ROUND_DOWN,
};

struct scl_conversion {
    enum scl_scalar from, to;
    bool saturates;
    enum scl_rounding rounding;
};

/* Removes a suffix such as _rte from the start of the word. */
enum scl_rounding scl_conversion_take_rounding(struct scl_word *word);

/* Converts a scalar or a vector. Every input has a defined result. */
LLVMValueRef scl_conversion_emit(struct scl_unit *unit, struct scl_conversion conversion, LLVMValueRef value);
