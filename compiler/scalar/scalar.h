/* The scalar engine's steps. Each file opens with the contract of its step. */
#pragma once

#include "compiler/lower/lowering.h"

scl_step scl_scalar_lower_rendezvous;
scl_step scl_scalar_make_group;
