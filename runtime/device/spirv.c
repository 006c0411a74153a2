/* Chooses the rows of spirv.def that a dialect has the features for. */
#include "runtime/device/spirv.h"

#include <spirv/unified1/spirv.h>

/* Newer than Debian's headers. */
#define SpvCapabilityBFloat16ConversionINTEL ((SpvCapability)6115)

static const struct row {
    enum scl_feature feature;
    SpvCapability capability;
    const char *instruction_set, *extension;
} rows[] = {
#define SCL_INSTRUCTION_SET(name, needs) {SCL_HAS_##needs, .instruction_set = (name)},
#define SCL_EXTENSION(name, needs) {SCL_HAS_##needs, .extension = (name)},
#define SCL_CAPABILITY(name, needs) {SCL_HAS_##needs, .capability = SpvCapability##name},
#include "runtime/device/spirv.def"
};

_Static_assert(SCL_COUNT(rows) <= SCL_SPIRV_MOST_ROWS, "The lists must have room.");

struct scl_spirv_support scl_spirv_support(scl_dialect dialect)
{
    struct scl_spirv_support support = {0};
    for (const struct row *row = rows; row < rows + SCL_COUNT(rows); row++) {
        if (!scl_dialect_has(dialect, SCL_HAS_cl_khr_il_program) || !scl_dialect_has(dialect, row->feature))
            continue;
        if (row->instruction_set)
            support.instruction_sets[support.instruction_set_count++] = row->instruction_set;
        else if (row->extension)
            support.extensions[support.extension_count++] = row->extension;
        else
            support.capabilities[support.capability_count++] = row->capability;
    }
    return support;
}
