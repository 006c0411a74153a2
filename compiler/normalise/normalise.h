/* The normaliser: from portable IR to a module for this CPU in which nothing is left to the engines' discretion.
 *
 * Its steps, in their order. Each file opens with the contract of its step.
 */
#pragma once

#include "compiler/lower/lowering.h"

scl_step scl_normalise_variables;
scl_step scl_normalise_select_kernel;
scl_step scl_normalise_components;
scl_step scl_normalise_casts;
scl_step scl_normalise_retarget;
scl_step scl_normalise_floating_point;
scl_step scl_normalise_division;
scl_step scl_normalise_traps;
scl_step scl_normalise_printf;
scl_step scl_normalise_primitives;
