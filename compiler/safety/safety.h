/* The steps that make a kernel safe to run whatever its source. Each file opens with the contract of its step. */
#pragma once

#include "compiler/lower/lowering.h"

scl_step scl_safety_fill_privates;
scl_step scl_safety_confine;
