/* What sub-tests ask of the machine, and the settings that keep softcl's device small enough for them. */
#pragma once

#include "tools/cts/options.h"

#include <jansson.h>
#include <stdint.h>

/* What a sub-test that does not run alone is expected to fit in, with its compilers. */
#define SCL_DEMANDS_USUAL_BYTES (UINT64_C(1) << 30)

struct scl_demands {
    bool runs_alone;    /* It sizes itself by the device's memory, which may be most of the machine's. */
    bool needs_one_cpu; /* Its host threads race with the device otherwise. */
    unsigned limit_seconds;
    json_t *settings; /* Variables to set on top of the user's, or NULL. */
};

/* `name` is as in the results. */
struct scl_demands scl_demands_of(const char *name, const struct scl_cts_options *options, bool is_softcl);
