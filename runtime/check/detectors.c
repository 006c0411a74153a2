/* Chooses the detectors that run. */
#include "runtime/check/detectors.h"

struct scl_detectors scl_detectors;

static const struct scl_detector *const all[SCL_BUG_COUNT] = {
#define SCL_BUG(id, name, level, parts, summary) SCL_IF_IN_RUNTIME_##parts([SCL_BUG_##id] = &scl_detector_##id, )
#include "abi/bug_kinds.def"
#undef SCL_BUG
};

/* The hooks are the rest of the struct, so that a new one needs no line here. */
typedef void (*hook)(void);

static void pack(const struct scl_detector *detector)
{
    for (size_t offset = offsetof(struct scl_detector, begin_launch); offset < sizeof *detector;
         offset += sizeof(hook)) {
        struct scl_detector *row = scl_detectors.packed;
        while (memcmp((char *)row + offset, (const void *)&(hook){NULL}, sizeof(hook)) != 0)
            row++;
        memcpy((char *)row + offset, (const char *)detector + offset, sizeof(hook));
    }
}

void scl_detectors_init(unsigned kinds)
{
    for (enum scl_bug kind = 0; kinds && kind < SCL_BUG_COUNT; kind++) {
        struct scl_detector *detector = &scl_detectors.of[kind];
        if (!all[kind] || !(all[kind]->is_always_on || kinds & 1U << kind))
            continue;
        *detector = *all[kind];
        scl_detectors.permitters |= detector->permit ? 1U << kind : 0;
        scl_detectors.observers |= detector->observe ? 1U << kind : 0;
        pack(detector);
    }
}
