/* Spells each argument by its type. Handles and pointers are addresses, but for the few whose contents say the most. */
#include "icd/dispatch/arguments.h"

#include "runtime/launch/kernel.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>

enum { MOST_PARAMETERS = 16, MOST_VALUE_BYTES = 32, MOST_EVENTS = 8 };

static const struct scl_prototype signatures[] = {
#include "signatures.inc"
};

struct parameter {
    char type[64], name[48];
    uintptr_t word;
};

struct call {
    struct scl_trace_members *members;
    struct parameter parameters[MOST_PARAMETERS];
    size_t count;
    bool has_read; /* What its arguments point to. */
};

const struct scl_prototype *scl_arguments_find(const char *name)
{
    for (size_t i = 0; i < SCL_COUNT(signatures); i++)
        if (strcmp(signatures[i].name, name) == 0)
            return &signatures[i];
    return NULL;
}

static bool is_among(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

/* Types lose their blanks. */
static void split(struct call *call, const char *text, const uintptr_t *arguments)
{
    for (; *text && strcmp(text, "void") != 0 && call->count < MOST_PARAMETERS; call->count++) {
        struct parameter *parameter = &call->parameters[call->count];
        const char *end = text + strcspn(text, ","), *name = end;
        while (name > text && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
            name--;
        *parameter = (struct parameter){.word = arguments[call->count]};
        snprintf(parameter->name, sizeof parameter->name, "%.*s", (int)(end - name), name);
        for (char *to = parameter->type; text < name && to + 1 < parameter->type + sizeof parameter->type; text++)
            if (*text != ' ')
                *to++ = *text;
        text = end + (*end == ',');
    }
}

static uintptr_t word_of(const struct call *call, const char *names, uintptr_t otherwise)
{
    for (size_t i = 0; i < call->count; i++)
        if (is_among(call->parameters[i].name, names))
            return call->parameters[i].word;
    return otherwise;
}

static void add_list(const struct call *call, const char *name, const uintptr_t *words, size_t count, bool are_handles)
{
    char list[MOST_EVENTS * 24] = "", *end = list;
    for (size_t i = 0; i < MIN(count, MOST_EVENTS); i++)
        end += sprintf(end, are_handles ? "%s\"%#lx\"" : "%s%lu", i ? "," : "", words[i]);
    scl_trace_add_member(call->members, name, "[%s]", list);
}

static void add_bytes(const struct call *call, const char *name, const unsigned char *bytes, size_t count)
{
    char digits[2 * MOST_VALUE_BYTES + 1] = "";
    for (size_t i = 0; i < MIN(count, MOST_VALUE_BYTES); i++)
        sprintf(digits + 2 * i, "%02x", bytes[i]);
    scl_trace_add_member(call->members, name, "\"%s%s\"", digits, count > MOST_VALUE_BYTES ? "..." : "");
}

/* Returns false if the address says enough. */
static bool add_contents(const struct call *call, const struct parameter *parameter)
{
    const void *pointer = (const void *)parameter->word; // NOLINT(performance-no-int-to-ptr)
    const char *name = parameter->name;
    size_t dimensions = (cl_uint)word_of(call, "work_dim dimensions", 0);
    if (strcmp(parameter->type, "constchar*") == 0)
        scl_trace_add_text(call->members, name, pointer);
    else if (strcmp(parameter->type, "constsize_t*") == 0 &&
             (dimensions || strstr(name, "origin") || strstr(name, "region")))
        add_list(call, name, pointer, dimensions ? dimensions : 3, false);
    else if (strcmp(parameter->type, "constcl_event*") == 0)
        add_list(call, name, pointer, (cl_uint)word_of(call, "num_events_in_wait_list wait_count num_events", 0), true);
    else if (strcmp(parameter->type, "cl_event*") == 0)
        scl_trace_add_member(call->members, name, "\"%p\"", *(void *const *)pointer);
    else if (is_among(name, "arg_value pattern") && word_of(call, "arg_size pattern_size", 0))
        add_bytes(call, name, pointer, word_of(call, "arg_size pattern_size", 0));
    else
        return false;
    return true;
}

static bool is_address(const char *type)
{
    return strchr(type, '*') ||
           is_among(type,
                    "cl_platform_id cl_device_id cl_context cl_command_queue cl_mem cl_program cl_kernel cl_event "
                    "cl_sampler cl_semaphore_khr cl_command_buffer_khr cl_mutable_command_khr");
}

static void add_word(const struct call *call, const char *type, const char *name, uintptr_t word)
{
    /* The upper half of a narrow argument's register may hold anything. */
    bool is_wide =
        strstr(type, "_flags") || strstr(type, "_properties") || is_among(type, "size_t cl_ulong cl_device_type");
    if (is_address(type))
        scl_trace_add_member(call->members, name, word ? "\"%#lx\"" : "null", word);
    else if (strcmp(type, "cl_int") == 0)
        scl_trace_add_member(call->members, name, "%d", (cl_int)word);
    else
        scl_trace_add_member(call->members, name, strstr(type, "_info") || strstr(type, "_flags") ? "\"%#lx\"" : "%lu",
                             is_wide ? word : (cl_uint)word);
}

void scl_arguments_describe(struct scl_trace_members *members, const struct scl_prototype *signature,
                            const uintptr_t *arguments, uintptr_t result)
{
    struct call call = {.members = members};
    split(&call, signature->parameters, arguments);
    bool has_status = strcmp(signature->result, "cl_int") == 0, has_result = strcmp(signature->result, "void") != 0;
    call.has_read =
        has_status ? (cl_int)result == CL_SUCCESS || (cl_int)result == CL_BUILD_PROGRAM_FAILURE : has_result && result;
    for (const struct parameter *parameter = call.parameters; parameter < call.parameters + call.count; parameter++) {
        void *pointer = (void *)parameter->word; // NOLINT(performance-no-int-to-ptr)
        if (strcmp(parameter->name, "errcode_ret") == 0 && pointer)
            scl_trace_add_member(members, parameter->name, "%d", *(cl_int *)pointer);
        else if (!call.has_read || !pointer || !add_contents(&call, parameter))
            add_word(&call, parameter->type, parameter->name, parameter->word);
        if (call.has_read && strcmp(parameter->type, "cl_kernel") == 0 && !strstr(signature->name, "Release") &&
            scl_object_is(pointer, SCL_KIND_KERNEL))
            scl_trace_add_text(members, "kernel_name", ((cl_kernel)pointer)->info->name);
    }
    if (has_result)
        add_word(&call, signature->result, "result", result);
}
