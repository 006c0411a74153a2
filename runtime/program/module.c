/* What a build produces: a program binary and, for an executable, its kernels. */
#include "runtime/program/module.h"

#include "runtime/program/kernel_info.h"

static int compare_name(const void *name, const void *info)
{
    return strcmp(name, (*(struct scl_kernel_info *const *)info)->name);
}

static int compare_kernels(const void *left, const void *right)
{
    return compare_name((*(struct scl_kernel_info *const *)left)->name, right);
}

static bool read_kernels(struct scl_module *module)
{
    struct scl_bytes description = scl_record_bytes(&module->compiled);
    size_t count = scl_record_count(description, SCL_TAG_KERNEL);
    if (count == 0)
        return true;
    module->digest = scl_cache_key(scl_module_bitcode(module), 0);
    module->kernels = calloc(count, sizeof *module->kernels);
    module->by_name = calloc(count, sizeof(struct scl_kernel_info *));
    if (!module->kernels || !module->by_name)
        return false;
    for (size_t i = 0; i < count; i++) {
        module->by_name[i] = &module->kernels[i];
        if (!scl_kernel_info_init(&module->kernels[i], module, &description))
            return false;
        ++*(module->kernels[i].traits.flags & SCL_KERNEL_OF_BLOCK ? &module->block_count : &module->kernel_count);
    }
    qsort(module->by_name, module->kernel_count, sizeof(struct scl_kernel_info *), compare_kernels);
    qsort(module->by_name + module->kernel_count, module->block_count, sizeof(struct scl_kernel_info *),
          compare_kernels);
    return true;
}

static bool add_initialiser(struct scl_module *module)
{
    if (!scl_record_number(scl_record_bytes(&module->compiled), SCL_TAG_INITIALISER))
        return true;
    module->initialiser = malloc(sizeof *module->initialiser);
    if (module->initialiser)
        *module->initialiser = (struct scl_kernel_info){.module = module, .name = SCL_INITIALISER_NAME};
    return module->initialiser != NULL;
}

struct scl_module *scl_module_create(struct scl_record stored, struct scl_record compiled)
{
    struct scl_module *module = stored.failed || compiled.failed ? NULL : malloc(sizeof *module);
    if (!module) {
        free(stored.data);
        free(compiled.data);
        return NULL;
    }
    static _Atomic uint64_t module_count;
    *module = (struct scl_module){.references = 1,
                                  .serial = ++module_count,
                                  .stored = stored,
                                  .compiled = compiled,
                                  .constants.lock = PTHREAD_MUTEX_INITIALIZER,
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
    scl_binary_read(scl_record_bytes(&stored), &module->binary);
    if (read_kernels(module) && add_initialiser(module))
        return module;
    scl_module_release(module);
    return NULL;
}

struct scl_module *scl_module_retain(struct scl_module *module)
{
    atomic_fetch_add_explicit(&module->references, 1, memory_order_relaxed);
    return module;
}

void scl_module_release(struct scl_module *module)
{
    if (!module || atomic_fetch_sub_explicit(&module->references, 1, memory_order_acq_rel) != 1)
        return;
    for (size_t i = 0; i < module->kernel_count + module->block_count; i++)
        scl_kernel_info_finish(&module->kernels[i]);
    if (module->initialiser)
        scl_kernel_info_finish(module->initialiser);
    free(module->initialiser);
    free(module->constants.by_place);
    free(module->kernels);
    free(module->by_name);
    free(module->stored.data);
    free(module->exported.data);
    free(module->compiled.data);
    free(module->late_log.data);
    free(module);
}

static struct scl_kernel_info *find(const struct scl_module *module, const char *name, size_t first, size_t count)
{
    struct scl_kernel_info **found =
        count ? bsearch(name, module->by_name + first, count, sizeof(struct scl_kernel_info *), compare_name) : NULL;
    return found ? *found : NULL;
}

struct scl_kernel_info *scl_module_find(const struct scl_module *module, const char *name)
{
    return find(module, name, 0, module->kernel_count);
}

struct scl_kernel_info *scl_module_find_block(const struct scl_module *module, const char *name)
{
    return find(module, name, module->kernel_count, module->block_count);
}

struct scl_bytes scl_module_bitcode(const struct scl_module *module)
{
    struct scl_bytes with_lines = scl_record_find(scl_record_bytes(&module->compiled), SCL_TAG_BITCODE);
    return with_lines.data ? with_lines : module->binary.bitcode;
}
