/* The sub-tests that size themselves by the device, or that need other special treatment. */
#include "tools/cts/demands.h"

#include "runtime/base/settings.h"
#include "tools/command.h"
#include "tools/text.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { QUICK_SECONDS = 30 * 60, FULL_SECONDS = 12 * 60 * 60 };

/* No limit here is above a profile's, so they only ever make a device smaller. */
#define SMALL_MEMORY "global_mem=256M,max_alloc=128M"
#define SMALL_IMAGES "image2d=640,image3d=576,image_array=384,image_buffer=64K"

enum { MOST_USEFUL_LOCAL_BYTES = 16 << 10 };

enum nature {
    PLAIN,
    FILLS_MEMORY,  /* It takes as much as the device has. In quick mode that is SMALL_MEMORY. */
    CHECKS_LIMITS, /* It may do so too, but it compares the limits with the specification's. */
    NEEDS_LIMITS,  /* Without them it tests nothing, so they apply in full mode too. */
};

/* The first row that matches counts. */
static const struct rule {
    const char *pattern;
    enum nature nature;
    const char *quick_limits; /* For SOFTCL_LIMITS, or NULL. */
} rules[] = {
    {"allocations*", FILLS_MEMORY, NULL},
    {"api/min_max_*", CHECKS_LIMITS, NULL},
    /* A case takes half of local memory or more, and passes unrun if that is over MOST_USEFUL_LOCAL_BYTES. The largest
     * of those that run needs a buffer of over 5 MiB. */
    {"basic/async_copy_*[23]D", NEEDS_LIMITS, "local_mem=16K,max_alloc=6M"},
    {"basic/async_*copy_*", FILLS_MEMORY, "local_mem=16K"},
    {"basic/prefetch", FILLS_MEMORY, "local_mem=16K"},
    {"basic/*bufferreadwrite*", FILLS_MEMORY, NULL},
    {"basic/imagedim_*", FILLS_MEMORY, NULL},
    {"buffers/sub_buffers_*", FILLS_MEMORY, NULL},
    /* Its images are as long as the limit in one dimension, and short in the others. */
    {"images/kernel_read_write:*max_images*", FILLS_MEMORY, "image2d=128,image3d=64,image_array=64,image_buffer=64K"},
    {"images/*max_images*", FILLS_MEMORY, SMALL_IMAGES},
    /* A side is a random number from 16 to a 32nd of the limit, so lower limits would leave no odd sizes. */
    {"images/*", PLAIN, SMALL_IMAGES},
    {"*", PLAIN, NULL},
};

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}

struct list {
    char text[160];
};

static void add(struct list *list, const char *limits)
{
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? "," : "", limits);
}

/* A sub-test that fills the device may keep twice as much on the host. A power of two stays the same from one run to
 * the next. The profiles that have a size of their own keep it. */
static void fit_device(struct list *list, uint64_t budget_bytes)
{
    if (scl_settings()->profile & (SCL_PROFILE_MINIMAL | SCL_PROFILE_GPU | SCL_PROFILE_WEBCL))
        return;
    uint64_t mib = 1;
    while (mib * 2 <= (budget_bytes >> 20) / 3)
        mib *= 2;
    char limit[48];
    snprintf(limit, sizeof limit, "global_mem=%" PRIu64 "M", mib);
    add(list, limit);
}

/* Of two limits with one name, the later counts. */
static json_t *join_with_users(const char *limits, bool has_last_word)
{
    bool has_users = memcmp(&scl_settings()->limits, &(struct scl_limits){0}, sizeof(struct scl_limits)) != 0;
    char *users = has_users ? scl_settings_spelling("SOFTCL_LIMITS") : NULL;
    char *joined = !users ? scl_command_format("%s", limits)
                          : scl_command_format("%s,%s", has_last_word ? users : limits, has_last_word ? limits : users);
    json_t *settings = json_pack("{so}", "SOFTCL_LIMITS", scl_text_from_name(joined));
    free(joined);
    free(users);
    return settings;
}

/* These update a floating-point atomic on the host by a plain load and store, under a mutex that kernels cannot see. An
 * update by the device between the two is lost. */
static bool has_racy_host_threads(const char *name)
{
    return fnmatch("c11_atomics/svm_atomic_fetch_@(add|sub|min|max)", name, FNM_EXTMATCH) == 0;
}

struct scl_demands scl_demands_of(const char *name, const struct scl_cts_options *options, bool is_softcl)
{
    const struct rule *rule = rules;
    while (!matches(rule->pattern, name))
        rule++;
    bool has_no_wimpy_mode = matches("images/*", name) || matches("c11_atomics/*", name);
    struct scl_demands demands = {.runs_alone = rule->nature == FILLS_MEMORY || rule->nature == CHECKS_LIMITS,
                                  .limit_seconds = options->timeout_seconds             ? options->timeout_seconds
                                                   : options->full || has_no_wimpy_mode ? FULL_SECONDS
                                                                                        : QUICK_SECONDS};
    if (!is_softcl)
        return demands;
    demands.needs_one_cpu = has_racy_host_threads(name);
    const struct scl_limits *users = &scl_settings()->limits;
    struct list limits = {""};
    if (rule->quick_limits && (!options->full || rule->nature == NEEDS_LIMITS))
        add(&limits, rule->quick_limits);
    if (rule->nature == FILLS_MEMORY && !options->full && !users->global_bytes && !users->allocation_bytes) {
        add(&limits, SMALL_MEMORY);
        demands.runs_alone = false;
    } else if (demands.runs_alone) {
        fit_device(&limits, options->memory_bytes);
    }
    if (*limits.text)
        demands.settings =
            join_with_users(limits.text, rule->nature == NEEDS_LIMITS && users->local_bytes > MOST_USEFUL_LOCAL_BYTES);
    /* With one device, most of these would have nothing to test. */
    if (matches("multiple_device_context/*", name) && !scl_settings()->devices)
        demands.settings = json_pack("{ss}", "SOFTCL_DEVICES", "2");
    return demands;
}
