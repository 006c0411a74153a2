/* Collects the reasons why a program cannot be run, and writes them to the log with their lines. */
#include "compiler/frontend/refusals.h"

#include "compiler/ir/inspect.h"

bool scl_refusals_add(struct scl_refusals *refusals, LLVMValueRef place, const char *text)
{
    for (unsigned i = 0; i < refusals->count; i++)
        if (strcmp(refusals->items[i].text, text) == 0)
            return false;
    if (refusals->count < SCL_COUNT(refusals->items)) {
        refusals->items[refusals->count].place = place;
        refusals->items[refusals->count++].text = text;
    }
    return false;
}

static unsigned line_of(LLVMValueRef value)
{
    bool can_have = LLVMIsAInstruction(value) || LLVMIsAFunction(value) || LLVMIsAGlobalVariable(value);
    return can_have ? LLVMGetDebugLocLine(value) : 0;
}

/* The place itself if it has a line, else its earliest use, else its function. NULL if none of them has. */
static LLVMValueRef find_line(LLVMValueRef place)
{
    if (line_of(place))
        return place;
    LLVMValueRef earliest = NULL;
    SCL_EACH_USE (use, place) {
        LLVMValueRef user = LLVMGetUser(use);
        user = LLVMIsAConstantExpr(user) ? find_line(user) : user;
        if (user && line_of(user) && (!earliest || line_of(user) < line_of(earliest)))
            earliest = user;
    }
    return earliest || !LLVMIsAInstruction(place) ? earliest : find_line(scl_inspect_function(place));
}

void scl_refusals_report(struct scl_unit *unit, const struct scl_refusals *refusals)
{
    for (unsigned i = 0; i < refusals->count; i++) {
        LLVMValueRef place = refusals->items[i].place ? find_line(refusals->items[i].place) : NULL;
        if (place) {
            unsigned length, column = LLVMIsAInstruction(place) ? LLVMGetDebugLocColumn(place) : 0;
            const char *file = LLVMGetDebugLocFilename(place, &length);
            fprintf(unit->log, "%.*s:%u:%u: ", (int)length, file, line_of(place), column ? column : 1);
        }
        scl_unit_error(unit, "%s", refusals->items[i].text);
    }
}

/* Without the parameters of an overloaded function, the prefix of a kernel's body, or the number of a copy. */
const char *scl_refusals_name(struct scl_unit *unit, LLVMValueRef symbol)
{
    const char *name = scl_inspect_name(symbol);
    if (strncmp(name, SCL_KERNEL_BODY_PREFIX, strlen(SCL_KERNEL_BODY_PREFIX)) == 0)
        name += strlen(SCL_KERNEL_BODY_PREFIX);
    if (strncmp(name, "_Z", 2) == 0) {
        char *rest;
        size_t length = strtoul(name + 2 + (name[2] == 'L'), &rest, 10);
        return length ? scl_unit_format(unit, "%.*s", (int)strnlen(rest, length), rest) : name;
    }
    const char *dot = strrchr(name, '.');
    bool is_copy = dot && dot > name && !dot[1 + strspn(dot + 1, "0123456789")];
    return is_copy ? scl_unit_format(unit, "%.*s", (int)(dot - name), name) : name;
}
