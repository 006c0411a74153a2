/* Describes a launch in the tags of runtime/capture/exchange.h. `out` has failed afterwards if memory ran out. */
#pragma once

#include "runtime/capture/blocks.h"

/* The settings that decide what kind of device this is. */
void scl_description_add_settings(struct scl_record *out);

/* The range, the arguments and the blocks, as they are now. */
void scl_description_add_launch(struct scl_record *out, const struct scl_captured_launch *launch,
                                const struct scl_blocks *blocks);

void scl_description_add_program(struct scl_record *out, const struct scl_module *module);
