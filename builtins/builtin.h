/* What every file of built-in functions starts from. No built-in is declared unless a file declares it. */
#pragma once

#include <opencl-c-base.h>

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#include "builtins/primitives.h"

#define SCL_BUILTIN __attribute__((overloadable, always_inline))
#define SCL_COLLECTIVE SCL_BUILTIN __attribute__((convergent))
#define SCL_INLINE static inline __attribute__((overloadable, always_inline, unused))

/* Keeps a slow path behind a branch, which a gang skips when no lane takes it. */
#define SCL_RARELY(condition) __builtin_expect(condition, 0)

#define SCL_PASTE(a, b) a##b
#define SCL_JOIN(a, b) SCL_PASTE(a, b)
