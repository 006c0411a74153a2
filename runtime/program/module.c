/* What a build produces: a program binary and, for an executable, its kernels. */
#include "runtime/program/module.h"

#include "runtime/code/variant.h"

static int compare_name(const void *name, const void *definition)
{
    return strcmp(name, (*(struct scl_definition *const *)definition)->name);
}

static int compare_definitions(const void *left, const void *right)
{
    return compare_name((*(struct scl_definition *const *)left)->name, right);
}

static bool read_definitions(struct scl_module *module)
{
    struct scl_bytes description = scl_record_bytes(&module->compiled);
    size_t count = scl_record_count(description, SCL_TAG_KERNEL);
    if (count == 0)
        return true;
    module->definitions = calloc(count, sizeof *module->definitions);
    module->by_name = calloc(count, sizeof(struct scl_definition *));
    if (!module->definitions || !module->by_name)
        return false;
    for (size_t i = 0; i < count; i++) {
        module->by_name[i] = &module->definitions[i];
        if (!scl_definition_init(&module->definitions[i], module, &description))
            return false;
        ++*(module->definitions[i].traits.flags & SCL_KERNEL_OF_BLOCK ? &module->block_count
                                                                      : &module->definition_count);
    }
    qsort(module->by_name, module->definition_count, sizeof(struct scl_definition *), compare_definitions);
    qsort(module->by_name + module->definition_count, module->block_count, sizeof(struct scl_definition *),
          compare_definitions);
    return true;
}

static bool add_initialiser(struct scl_module *module)
{
    if (!scl_record_number(scl_record_bytes(&module->compiled), SCL_TAG_INITIALISER))
        return true;
    struct scl_definition *definition = malloc(sizeof *definition);
    if (!definition)
        return false;
    *definition = (struct scl_definition){.module = module, .name = SCL_INITIALISER_NAME};
    module->initialiser = scl_routine_get(definition, &(struct scl_variant){.engine = SCL_ENGINE_SCALAR});
    if (!module->initialiser)
        free(definition);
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
    *module = (struct scl_module){.references = 1,
                                  .stored = stored,
                                  .compiled = compiled,
                                  .constants.lock = PTHREAD_MUTEX_INITIALIZER,
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
    scl_binary_read(scl_record_bytes(&stored), &module->binary);
    if (read_definitions(module) && add_initialiser(module))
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
    for (size_t i = 0; i < module->definition_count + module->block_count; i++)
        scl_definition_finish(&module->definitions[i]);
    if (module->initialiser) {
        struct scl_definition *definition = module->initialiser->definition;
        scl_definition_finish(definition);
        free(definition);
    }
    free(module->constants.by_place);
    free(module->definitions);
    free(module->by_name);
    free(module->stored.data);
    free(module->exported.data);
    free(module->compiled.data);
    free(module->late_log.data);
    free(module);
}

static struct scl_definition *find(const struct scl_module *module, const char *name, size_t first, size_t count)
{
    struct scl_definition **found =
        count ? bsearch(name, module->by_name + first, count, sizeof(struct scl_definition *), compare_name) : NULL;
    return found ? *found : NULL;
}

struct scl_definition *scl_module_find(const struct scl_module *module, const char *name)
{
    return find(module, name, 0, module->definition_count);
}

struct scl_definition *scl_module_find_block(const struct scl_module *module, const char *name)
{
    return find(module, name, module->definition_count, module->block_count);
}

struct scl_bytes scl_module_bitcode(const struct scl_module *module)
{
    struct scl_bytes with_lines = scl_record_find(scl_record_bytes(&module->compiled), SCL_TAG_BITCODE);
    return with_lines.data ? with_lines : module->binary.bitcode;
}
