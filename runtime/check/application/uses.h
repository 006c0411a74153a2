/* What one command does with memory, judged at each moment of its life. The functions come in that order, and require
 * the lock unless they say otherwise. */
#pragma once

#include "runtime/check/application/region.h"
#include "runtime/schedule/command.h"

/* Zeroed, it is empty. */
struct scl_uses {
    struct scl_list list;
    uint32_t call;
    struct scl_node *node; /* Borrowed. NULL unless commands are ordered. */
    bool is_awaited;       /* Its call blocks. */
    bool calls_host;
    bool is_running;
    bool synchronises; /* It has used atomic operations on memory that it shares with the host. */
};

/* `command` may be NULL. Returns false without memory. Hold no lock. */
bool scl_uses_init(struct scl_uses *uses, const struct scl_command *command, uint32_t call);

void scl_uses_enqueue(struct scl_uses *uses);

/* From now on the host must leave alone what the command transfers or unmaps. */
void scl_uses_take_from_host(struct scl_uses *uses);

/* Whether its start would end the watching of some memory. */
bool scl_uses_are_watched(const struct scl_uses *uses);

/* Returns false if it must not run, because its memory has gone. */
bool scl_uses_begin(struct scl_uses *uses);
void scl_uses_prepare_shadows(const struct scl_uses *uses); /* It needs no lock. */

/* As scl_commands_reach and scl_commands_touch. */
bool scl_uses_reach(struct scl_uses *uses, struct scl_region *region, bool *is_new);
void scl_uses_touch(struct scl_uses *uses, struct scl_region *region, struct scl_ranges touched[SCL_TOUCH_COUNT]);
void scl_uses_touch_variables(const struct scl_uses *uses, uint64_t module, struct scl_ranges touched[SCL_TOUCH_COUNT]);

void scl_uses_update_shadows(const struct scl_uses *uses); /* Only after a success. It needs no lock. */

/* `owner` is the node of its event. */
void scl_uses_end(struct scl_uses *uses, bool has_succeeded, const struct scl_node *owner);

/* Leaves it empty. It needs no lock. */
void scl_uses_finish(struct scl_uses *uses);
