/* Reaches the variables of a replayed program: directly on softcl, and through kernels of our own on other drivers. */
#include "tools/capture/stage.h"

#include "icd/kernel/listing.h"
#include "tools/command.h"

#include <ctype.h>
#include <stdio.h>

#define KERNEL_NAME "softcl_variable_%zu"

enum errand { LOCATE, READ, WRITE };

/* Not so a function's static variable, or one whose name C++ has mangled. */
static bool is_named_in_source(const struct scl_capture_block *block)
{
    const char *at = block->name;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return block->facts.kind == SCL_BLOCK_VARIABLE && *block->name && !*at && strncmp(block->name, "_Z", 2) != 0;
}

char *scl_stage_variable_kernels(const struct scl_capture *capture)
{
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    for (size_t i = 0; out && i < capture->block_count; i++)
        if (is_named_in_source(&capture->blocks[i]))
            fprintf(out,
                    "\nkernel void " KERNEL_NAME "(global uchar *softcl_data, int softcl_errand)\n"
                    "{\n"
                    "    global uchar *softcl_bytes = (global uchar *)&%s;\n"
                    "    if (softcl_errand == %d)\n"
                    "        *(global ulong *)softcl_data = sizeof(%s) == %lu ? (ulong)softcl_bytes : 0;\n"
                    "    else if (softcl_errand == %d)\n"
                    "        softcl_data[get_global_id(0)] = softcl_bytes[get_global_id(0)];\n"
                    "    else\n"
                    "        softcl_bytes[get_global_id(0)] = softcl_data[get_global_id(0)];\n"
                    "}\n",
                    i, capture->blocks[i].name, LOCATE, capture->blocks[i].name, capture->blocks[i].facts.bytes, READ);
    if (!out || fclose(out) != 0)
        scl_command_fail("out of memory");
    return text;
}

/* Does nothing if the program lacks the kernel. */
static void send_kernel(const struct scl_stage *stage, size_t place, enum errand errand, void *data, size_t bytes)
{
    const cl_icd_dispatch *api = stage->device.api;
    char name[64];
    snprintf(name, sizeof name, KERNEL_NAME, place);
    cl_kernel kernel = api->clCreateKernel(stage->program, name, NULL);
    if (!kernel)
        return;
    cl_int status;
    cl_mem buffer = api->clCreateBuffer(stage->device.context, CL_MEM_COPY_HOST_PTR, bytes, data, &status);
    scl_stage_check(status, "make a buffer");
    api->clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer);
    api->clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){errand});
    status = api->clEnqueueNDRangeKernel(stage->queue, kernel, 1, NULL, &(size_t){errand == LOCATE ? 1 : bytes}, NULL,
                                         0, NULL, NULL);
    scl_stage_check(status ? status
                           : api->clEnqueueReadBuffer(stage->queue, buffer, true, 0, bytes, data, 0, NULL, NULL),
                    "reach a variable of the program");
    api->clReleaseMemObject(buffer);
    api->clReleaseKernel(kernel);
}

/* A variable is known by its name, since an edited source may have moved it. Any other is known by its place. */
static json_t *key_of(const struct scl_captured_block *facts, const char *name)
{
    return *name ? json_sprintf("%d %lu =%s", facts->kind, facts->bytes, name)
                 : json_sprintf("%d %lu %lu", facts->kind, facts->bytes, facts->place);
}

static void locate_on_softcl(struct scl_stage *stage)
{
    struct scl_record list = {0};
    scl_stage_check(((scl_variables_function *)scl_stage_find(stage, SCL_VARIABLES_FUNCTION))(stage->kernel, &list),
                    "make the program's variables");
    json_t *addresses = json_object();
    struct scl_bytes rest = scl_record_bytes(&list);
    for (const struct scl_captured_block *facts;
         (facts = (const void *)scl_record_take(&rest, SCL_CAPTURE_BLOCK).data);) {
        json_t *key = key_of(facts, scl_record_text(rest, SCL_CAPTURE_NAME));
        json_object_set_new(addresses, json_string_value(key), json_integer((json_int_t)facts->address));
        json_decref(key);
    }
    for (size_t i = 0; i < stage->capture->block_count; i++) {
        const struct scl_capture_block *block = &stage->capture->blocks[i];
        if (block->facts.kind < SCL_BLOCK_VARIABLE)
            continue;
        json_t *key = key_of(&block->facts, block->facts.kind == SCL_BLOCK_VARIABLE ? block->name : "");
        stage->addresses[i] = (uint64_t)json_integer_value(json_object_get(addresses, json_string_value(key)));
        json_decref(key);
    }
    json_decref(addresses);
    free(list.data);
}

void scl_stage_locate_variables(struct scl_stage *stage)
{
    if (stage->is_softcl)
        locate_on_softcl(stage);
    for (size_t i = 0; !stage->is_softcl && i < stage->capture->block_count; i++)
        if (is_named_in_source(&stage->capture->blocks[i]))
            send_kernel(stage, i, LOCATE, &stage->addresses[i], sizeof *stage->addresses);
}

void scl_stage_copy_variable(const struct scl_stage *stage, size_t place, char *data, bool writes)
{
    size_t bytes = stage->capture->blocks[place].facts.bytes;
    char *variable = (char *)stage->addresses[place]; // NOLINT(performance-no-int-to-ptr)
    if (stage->is_softcl)
        memcpy(writes ? variable : data, writes ? data : variable, bytes);
    else
        send_kernel(stage, place, writes ? WRITE : READ, data, bytes);
}
