/* What the parts that read debug information share.
 *
 * OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo number their instructions alike, and an instruction of either
 * is an *entry* here. Entries may refer forward, so each is translated when it is first needed.
 *
 * Debug information has no effect on results, so nothing here refuses a module. What makes no sense is left out.
 */
#pragma once

#include "compiler/spirv/reader.h"

#include <llvm-c/DebugInfo.h>
#include <spirv/unified1/OpenCLDebugInfo100.h>

typedef const struct scl_spirv_instruction scl_entry;

#define SCL_ENTRY(name) OpenCLDebugInfo100Debug##name
/* Those that only the non-semantic sets have. The last is of DPC++'s version 200. */
enum {
    SCL_ENTRY(FunctionDefinition) = 101,
    SCL_ENTRY(Line) = 103,
    SCL_ENTRY(NoLine) = 104,
    SCL_ENTRY(TypeSubrange) = 201,
    SCL_NO_ENTRY = INT32_MAX,
};

/* LLVM walks types and scopes by recursion, so deeper ones are cut off. */
enum { SCL_MOST_DEBUG_DEPTH = 500 };

/* For the functions of LLVM's that take a string and its length. */
#define SCL_TEXT(text) (text), strlen(text)

/* What an entry has become. */
struct scl_described {
    LLVMMetadataRef node; /* NULL for void, and for an entry that makes no sense. */
    unsigned depth;
    uint64_t bits;                  /* Of a type or a variable, or 0. */
    struct scl_described *function; /* That a scope or a variable is in, or that a place has been inlined into. */
    uint64_t arguments;             /* Of a function: a bit for each number that a parameter has taken. */
    bool is_attached;               /* Of a function: it describes one of the module's. */
};

struct scl_spirv_position {
    const char *file; /* NULL if there is no position. */
    unsigned line, column;
};

struct scl_spirv_debug {
    struct scl_spirv_reader *reader;
    struct scl_unit *unit;
    LLVMDIBuilderRef builder;
    LLVMMetadataRef main_file;
    bool has_literal_arguments;  /* The numbers of parameters are literals, as LLVM's translator writes in every set. */
    struct scl_map descriptions; /* From an OpFunction to its DebugFunction. */
    struct scl_map templates;    /* From a struct's entry to the DebugTypeTemplate that wraps it. */
    struct scl_map parameter_names; /* From LLVM's arguments. */

    struct scl_map types, scopes, namespaces, places, variables; /* From entries to struct scl_described. */
    unsigned depth;                                              /* Of the translations that are under way. */
    struct scl_unfilled *unfilled;

    /* In the function that is being translated. */
    struct scl_described *own, *scope, *inlined_at;
    struct scl_spirv_position position;
    struct scl_binding *bindings, **bindings_end;
};

/* entries.c. An `index` counts the operands after the instruction's number. Each takes NULL for an entry. */

/* The instruction's number in its set, or SCL_NO_ENTRY for anything that is not an entry. */
uint32_t scl_entry_kind(const struct scl_spirv_debug *debug, scl_entry *entry);
bool scl_entry_is_non_semantic(const struct scl_spirv_debug *debug, scl_entry *entry);
unsigned scl_entry_count(scl_entry *entry);
uint32_t scl_entry_word(scl_entry *entry, unsigned index);

/* NULL if there is no such operand. A template stands for the type or the function that it wraps. */
scl_entry *scl_entry_operand(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index);

/* These give "" or 0 for what is missing. A *number* is a literal in one set, and a constant in the others. */
const char *scl_entry_text(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index);
uint64_t scl_entry_constant(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index);
uint32_t scl_entry_number(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index);
const char *scl_entry_path(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index);

/* The main file stands in for one that is missing. */
LLVMMetadataRef scl_entry_file(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index);

/* Translates an entry once for each `known`, and never returns NULL. An entry that contains itself finds no node. A
 * translator passes each part that it builds on to scl_entry_contain. */
typedef void scl_entry_translator(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made);
struct scl_described *scl_entry_translate(struct scl_spirv_debug *debug, struct scl_map *known, scl_entry *entry,
                                          scl_entry_translator *translator);

/* Returns the part's node, or NULL if that would nest too deeply. */
LLVMMetadataRef scl_entry_contain(struct scl_described *whole, const struct scl_described *part);

/* types.c */

struct scl_described *scl_entry_type(struct scl_spirv_debug *debug, scl_entry *entry);

/* As a variable or a member needs it: neither void nor a function. */
LLVMMetadataRef scl_entry_solid_type(struct scl_spirv_debug *debug, LLVMMetadataRef type);

/* The class or the namespace that a type or a global is declared in, or NULL. */
LLVMMetadataRef scl_entry_context(struct scl_spirv_debug *debug, scl_entry *parent, struct scl_described *child);

/* Gives the structs their members, which may lead to more structs. */
void scl_entry_fill_structs(struct scl_spirv_debug *debug);

/* scopes.c */

/* Of a DebugFunction or a block in one. */
struct scl_described *scl_entry_scope(struct scl_spirv_debug *debug, scl_entry *entry);

/* Of a DebugInlinedAt. Its node is a location. */
struct scl_described *scl_entry_place(struct scl_spirv_debug *debug, scl_entry *entry);

/* Describes a function that has no entry. */
struct scl_described *scl_entry_invent_function(struct scl_spirv_debug *debug, const char *name,
                                                struct scl_spirv_position position);

/* variables.c */

/* Notes a DebugDeclare or a DebugValue. It takes effect at the function's end, when all values are known. */
void scl_entry_bind(struct scl_spirv_debug *debug, scl_entry *entry);
void scl_entry_insert_bindings(struct scl_spirv_debug *debug);

/* Describes the globals, and the variables that an optimiser has left nothing of. */
void scl_entry_describe_rest(struct scl_spirv_debug *debug);
