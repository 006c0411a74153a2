/* Decides which launches of a checked kernel try its screen first. Thread-safe. */
#pragma once

#include "runtime/program/kernel_info.h"

/* Returns the kernel, or its screen. */
struct scl_kernel_info *scl_screening_choose(struct scl_kernel_info *info);

/* Notes whether the screen of the kernel has proved a launch right. */
void scl_screening_count(struct scl_kernel_info *info, bool has_passed);
