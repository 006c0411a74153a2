/* A compilation job's LLVM context, log and memory. */
#include "compiler/ir/unit.h"

#include "compiler/bridge/recovery.h"

#include <llvm-c/Analysis.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdlib.h>

enum { CHUNK_BYTES = 64 << 10 };

struct scl_arena_chunk {
    struct scl_arena_chunk *previous;
    size_t free_bytes;
    alignas(max_align_t) char bytes[];
};

/* Without a handler, LLVM prints its diagnostics and ends the process on an error. */
static void log_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *unit)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    scl_unit_error(unit, "%s", text);
    LLVMDisposeMessage(text);
}

bool scl_unit_init(struct scl_unit *unit)
{
    *unit = (struct scl_unit){0};
    unit->log = open_memstream(&unit->log_text, &unit->log_bytes);
    if (!unit->log)
        return false;
    unit->context = LLVMContextCreate();
    unit->builder = LLVMCreateBuilderInContext(unit->context);
    LLVMContextSetDiagnosticHandler(unit->context, log_diagnostic, unit);
    return true;
}

void scl_unit_finish(struct scl_unit *unit)
{
    LLVMDisposeBuilder(unit->builder);
    LLVMContextDispose(unit->context);
    fclose(unit->log);
    free(unit->log_text);
    while (unit->arena) {
        struct scl_arena_chunk *previous = unit->arena->previous;
        free(unit->arena);
        unit->arena = previous;
    }
}

void *scl_unit_allocate(struct scl_unit *unit, size_t count, size_t element_bytes)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, element_bytes, &bytes) || bytes > SIZE_MAX / 2)
        scl_recovery_abandon("out of memory");
    bytes = (bytes + alignof(max_align_t) - 1) & -alignof(max_align_t);
    if (!unit->arena || unit->arena->free_bytes < bytes) {
        size_t room = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        struct scl_arena_chunk *chunk = calloc(1, sizeof *chunk + room);
        if (!chunk)
            scl_recovery_abandon("out of memory");
        chunk->previous = unit->arena;
        chunk->free_bytes = room;
        unit->arena = chunk;
    }
    unit->arena->free_bytes -= bytes;
    return unit->arena->bytes + unit->arena->free_bytes;
}

char *scl_unit_format(struct scl_unit *unit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = SCL_NEW(unit, char, bytes);
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

bool scl_unit_error(struct scl_unit *unit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", unit->log);
    vfprintf(unit->log, format, arguments);
    fputc('\n', unit->log);
    va_end(arguments);
    return false;
}

bool scl_unit_verify(struct scl_unit *unit, LLVMModuleRef module, const char *what)
{
    char *complaint = NULL;
    bool valid = !LLVMVerifyModule(module, LLVMReturnStatusAction, &complaint) ||
                 scl_unit_error(unit, "%s: %s", what, complaint);
    LLVMDisposeMessage(complaint);
    return valid;
}
