/* Makes contexts, and reports to them. */
#include "runtime/context/context.h"

#include "runtime/base/log.h"
#include "runtime/storage/storage.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void destroy_context(struct scl_object *object)
{
    cl_context context = (cl_context)object;
    for (struct scl_destructor destructor; scl_destructors_pop(&context->destructors, &destructor);)
        ((void(CL_CALLBACK *)(cl_context, void *))destructor.function)(context, destructor.user_data);
    for (cl_uint i = 0; i < context->device_count; i++)
        scl_object_drop(&context->devices[i]->object);
    free((void *)context->devices);
    scl_properties_free(context->properties);
    scl_storage_trim();
}

cl_context scl_context_create(const cl_device_id *devices, cl_uint device_count, struct scl_properties properties,
                              scl_context_callback callback, void *user_data)
{
    cl_context context = scl_object_create(SCL_KIND_CONTEXT, sizeof *context, destroy_context);
    if (!context)
        return NULL;
    context->zeroes_memory = scl_properties_find(properties, CL_CONTEXT_MEMORY_INITIALIZE_KHR, 0) != 0;
    context->callback = callback;
    context->user_data = user_data;
    context->devices = (cl_device_id *)calloc(device_count, sizeof(cl_device_id));
    if (!context->devices || !scl_properties_copy(&context->properties, properties)) {
        scl_object_release(&context->object);
        return NULL;
    }
    for (cl_uint i = 0; i < device_count; i++) {
        if (scl_context_has_device(context, devices[i]))
            continue;
        scl_object_hold(&devices[i]->object);
        context->devices[context->device_count++] = devices[i];
    }
    return context;
}

bool scl_context_has_device(cl_context context, cl_device_id device)
{
    for (cl_uint i = 0; i < context->device_count; i++)
        if (context->devices[i] == device)
            return true;
    return false;
}

void scl_context_report(cl_context context, const char *format, ...)
{
    /* On the stack, so that running out of memory can be reported too. */
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    scl_log(SCL_LOG_ERROR, "%s", message);
    if (context && context->callback)
        context->callback(message, NULL, 0, context->user_data);
}

void scl_context_report_kernel(cl_context context, const char *name, const char *reason)
{
    scl_context_report(context, "kernel %s failed: %s", name, reason);
    if (!scl_log_enabled(SCL_LOG_ERROR))
        scl_log(SCL_LOG_ALWAYS, "kernel %s failed: %s", name, reason);
}
