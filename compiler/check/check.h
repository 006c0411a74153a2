/* The steps that make a kernel check itself, in their order. Each file opens with the contract of its step. */
#pragma once

#include "compiler/lower/lowering.h"

scl_step scl_check_mark_variables;
scl_step scl_check_choose_inlining;
scl_step scl_check_promote;
scl_step scl_check_instrument;
