/* Copies between the host and a program's variables. */
#include "runtime/launch/variable.h"

#include "runtime/code/variant.h"
#include "runtime/memory/use.h"

struct transfer {
    struct scl_command command;
    struct scl_variable_transfer request;
    cl_context context; /* The command's event holds it. */
};

const struct scl_host_variable *scl_variable_find(const struct scl_module *module, const char *name)
{
    struct scl_bytes rest = scl_record_bytes(&module->compiled);
    for (const void *variable; (variable = scl_record_take(&rest, SCL_TAG_HOST_VARIABLE).data);)
        if (strcmp(scl_record_text(rest, SCL_TAG_NAME), name) == 0)
            return variable;
    return NULL;
}

static cl_int prepare(struct scl_command *command)
{
    const struct transfer *transfer = (struct transfer *)command;
    return scl_variant_make_ready(scl_variant_initialiser(transfer->request.module), transfer->context);
}

static cl_int run(struct scl_command *command, uint64_t first, uint64_t count)
{
    (void)first, (void)count;
    const struct scl_variable_transfer *request = &((struct transfer *)command)->request;
    const struct scl_span *variables = scl_variant_initialiser(request->module)->loaded.variables;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the initialiser's table has addresses as numbers. */
    char *variable = (char *)variables[request->variable->place].start + request->offset;
    char *host = request->host.rectangle.start;
    memmove(request->writes ? variable : host, request->writes ? host : variable, request->bytes);
    return CL_COMPLETE;
}

static void list_uses(const struct scl_command *command, struct scl_record *uses)
{
    const struct scl_variable_transfer *request = &((const struct transfer *)command)->request;
    if (request->bytes)
        scl_use_add(uses, (struct scl_use){request->writes ? SCL_USE_READS : SCL_USE_WRITES, request->host,
                                           .extent = {request->bytes, 1, 1}});
}

static void finish(struct scl_command *command, cl_int status)
{
    (void)status;
    struct transfer *transfer = (struct transfer *)command;
    if (transfer->request.host.memory)
        scl_object_drop(&transfer->request.host.memory->object);
    scl_module_release(transfer->request.module);
    free(transfer);
}

struct scl_command *scl_variable_create_transfer(cl_context context, const struct scl_variable_transfer *request)
{
    static const struct scl_command_hooks hooks = {
        .prepare = prepare, .run = run, .finish = finish, .list_uses = list_uses};
    struct scl_kernel_info *initialiser = request->module->initialiser;
    if (!scl_variant_initialiser(request->module) &&
        !scl_variant_get(initialiser, &(struct scl_variant_key){.engine = SCL_ENGINE_SCALAR}))
        return NULL;
    struct transfer *transfer = malloc(sizeof *transfer);
    if (!transfer)
        return NULL;
    struct scl_command command = {&hooks, 1, .cost_ns = SCL_COST_UNKNOWN,
                                  .stack_bytes = scl_variant_stack_bytes(initialiser)};
    *transfer = (struct transfer){command, *request, context};
    scl_module_retain(request->module);
    if (request->host.memory)
        scl_object_hold(&request->host.memory->object);
    return &transfer->command;
}
