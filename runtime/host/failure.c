/* Says why a launch failed, in terms of the application's work-groups and arguments. */
#include "runtime/host/failure.h"

#include "runtime/base/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

struct neighbour {
    const char *name; /* An argument's, or NULL for the group's own memory. */
    const char *kind;
    struct scl_span span;
    uint64_t distance;
};

static void consider(struct neighbour *nearest, uintptr_t address, struct neighbour other)
{
    uint64_t start = other.span.start, end = start + other.span.bytes;
    other.distance = address < start ? start - address : address >= end ? address - end : 0;
    if (!nearest->kind || other.distance < nearest->distance)
        *nearest = other;
}

static struct neighbour find_nearest(const struct scl_groups *groups, const struct scl_failure *failure,
                                     const struct scl_failed_launch *launch)
{
    struct neighbour nearest = {0};
    uintptr_t address = failure->aborted.address;
    for (uint32_t i = 0; i < launch->info->traits.parameter_count; i++) {
        const struct scl_parameter *parameter = &launch->info->parameters[i];
        if (parameter->traits.kind != SCL_PARAMETER_GLOBAL && parameter->traits.kind != SCL_PARAMETER_CONSTANT)
            continue;
        struct scl_span span = {*(const uint64_t *)((const char *)groups->arguments + parameter->offset), 0};
        for (uint32_t h = 0; h < launch->held_count; h++)
            if ((uintptr_t)launch->held[h]->data == span.start)
                span.bytes = MAX(span.bytes, launch->held[h]->bytes);
        const char *kind = span.bytes ? "buffer" : span.start ? "pointer" : "NULL pointer";
        consider(&nearest, address, (struct neighbour){parameter->name, kind, span, 0});
    }
    if (failure->local.bytes)
        consider(&nearest, address, (struct neighbour){NULL, "the group's local memory", failure->local, 0});
    if (failure->private.bytes)
        consider(&nearest, address, (struct neighbour){NULL, "the group's private memory", failure->private, 0});
    return nearest;
}

static void explain_address(FILE *out, const struct scl_groups *groups, const struct scl_failure *failure,
                            const struct scl_failed_launch *launch)
{
    uintptr_t address = failure->aborted.address;
    fprintf(out, "touched the invalid address 0x%" PRIxPTR, address);
    if (failure->aborted.is_near_stack) {
        fputs(", just beyond its stack, where its private variables are", out);
        return;
    }
    struct neighbour nearest = find_nearest(groups, failure, launch);
    if (!nearest.kind)
        return;
    if (address - nearest.span.start < nearest.span.bytes)
        fprintf(out, ", %" PRIu64 " bytes into %s", address - nearest.span.start, nearest.kind);
    else
        fprintf(out, ", %" PRIu64 " bytes %s %s", nearest.distance, address < nearest.span.start ? "before" : "after",
                nearest.kind);
    if (nearest.name)
        fprintf(out, " '%.100s'", nearest.name);
    if (nearest.span.bytes)
        fprintf(out, " (%" PRIu64 " bytes at 0x%" PRIx64 ")", nearest.span.bytes, nearest.span.start);
}

/* The driver may have run the application's groups in larger or smaller ones of its own. */
static void name_group(FILE *out, const struct scl_launch *range, uint64_t group, const uint64_t *asked_size)
{
    uint64_t first[3], last[3];
    bool is_one = true;
    for (int i = 0; i < 3; group /= range->group_count[i++]) {
        uint64_t size = range->local_size[i], start = group % range->group_count[i] * size;
        uint64_t unit = asked_size[0] ? asked_size[i] : size;
        first[i] = start / unit;
        last[i] = (MIN(start + size, range->global_size[i]) - 1) / unit;
        is_one &= first[i] == last[i];
    }
    fputs(is_one ? "work-group (" : "one of the work-groups (", out);
    for (unsigned i = 0; i < range->dimensions; i++) {
        fprintf(out, "%s%" PRIu64, i ? ", " : "", first[i]);
        if (last[i] != first[i])
            fprintf(out, "..%" PRIu64, last[i]);
    }
    fputc(')', out);
    for (unsigned i = 0; i < range->dimensions && !asked_size[0]; i++)
        fprintf(out, "%s%" PRIu64, i ? "x" : " of size ", range->local_size[i]);
}

static void explain(FILE *out, const struct scl_groups *groups, const struct scl_failure *failure,
                    const struct scl_failed_launch *launch)
{
    if (failure->aborted.cause == SCL_ABORT_NO_MEMORY) {
        fputs("there is no room for a work-group's private and local memory", out);
        return;
    }
    if (failure->aborted.cause == SCL_ABORT_NONE) {
        fputs("a work-item reached a trap, or code that the source marks as unreachable", out);
        return;
    }
    name_group(out, groups->range, failure->group, launch->asked_size);
    fputc(' ', out);
    if (failure->aborted.cause == SCL_ABORT_TIMEOUT)
        fprintf(out, "had not ended after SOFTCL_TIMEOUT (%g s)", scl_settings()->timeout);
    else if (failure->aborted.cause == SCL_ABORT_ADDRESS)
        explain_address(out, groups, failure, launch);
    else if (failure->aborted.cause == SCL_ABORT_ACCESS)
        fputs("touched an address that is misaligned, or far outside all memory", out);
    else
        fputs("ran an invalid instruction, perhaps after overrunning a private array", out);
}

void scl_failure_explain(char *text, size_t capacity_bytes, const struct scl_groups *groups,
                         const struct scl_failure *failure, const struct scl_failed_launch *launch)
{
    FILE *out = fmemopen(text, capacity_bytes, "w");
    if (!out) {
        snprintf(text, capacity_bytes, "out of memory");
        return;
    }
    explain(out, groups, failure, launch);
    fclose(out);
}
