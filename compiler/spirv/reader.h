/* What the parts of the SPIR-V reader share.
 *
 * A module is indexed, and then translated: first its declarations and then its functions, each instruction by its
 * *rule*. Only the strict profiles validate it, so a rule checks whatever it or LLVM's builder would trip over, and
 * leaves the rest to LLVM's verifier. A function that finds a fault does not return: see scl_spirv_refuse and
 * scl_spirv_lack.
 */
#pragma once

#include "abi/job.h"
#include "compiler/ir/emit.h"

#include <setjmp.h>
#include <spirv/unified1/spirv.h>

/* These are newer than Debian's headers. */
#define SCL_SPIRV_EXT_INST_WITH_FORWARD_REFS ((SpvOp)4433)
#define SCL_SPIRV_FP_FAST_MATH_DEFAULT 6028
#define SCL_SPIRV_HOST_ACCESS ((SpvDecoration)6188)
#define SCL_SPIRV_EARLY_HOST_ACCESS ((SpvDecoration)6147) /* Its number in SPV_INTEL_global_variable_decorations. */
#define SCL_SPIRV_CONVERT_F_TO_BF16 ((SpvOp)6116)
#define SCL_SPIRV_CONVERT_BF16_TO_F ((SpvOp)6117)
#define SCL_SPIRV_ARITHMETIC_FENCE ((SpvOp)6145)

struct scl_spirv_decoration {
    const uint32_t *words; /* A SpvDecoration, and then its operands. */
    struct scl_spirv_decoration *next;
};

/* An instruction, which also stands for the type or the value that it defines. */
struct scl_spirv_instruction {
    SpvOp opcode;
    struct scl_spirv_instruction *type; /* Of its result, or NULL. */
    const uint32_t *operands;           /* Those after the result. */
    unsigned count;
    size_t offset_words;
    struct scl_spirv_instruction *owner; /* The OpFunction that its value belongs to, or NULL. */
    const char *lack;                    /* Why the device cannot make this declaration, or NULL. */
    unsigned depth;                      /* How deeply a type nests. */

    const char *name; /* From OpName, or NULL. */
    struct scl_spirv_decoration *decorations;

    LLVMValueRef value;    /* Once translated. */
    LLVMTypeRef llvm_type; /* If it is a type that has been asked for. */
    LLVMValueRef made_for; /* For a value that each function makes for itself: the last such function. */
};

struct scl_spirv_reader;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): this is the order in which a table reads best. */
struct scl_spirv_rule {
    SpvOp opcode;
    /* Translates reader->at. Returns its result, if it has one. NULL for an instruction that needs no code. */
    LLVMValueRef (*translate)(struct scl_spirv_reader *reader);
    /* The rest is for rules that share a function. */
    int code;
    const char *name;
    const char *signs; /* 's' or 'u' for each operand: what OpenCL C takes its integers for. The last one repeats. */
};

/* Each list ends with zeros. */
extern const struct scl_spirv_rule scl_spirv_arithmetic_rules[], scl_spirv_atomic_rules[], scl_spirv_composite_rules[],
    scl_spirv_constant_rules[], scl_spirv_control_rules[], scl_spirv_conversion_rules[], scl_spirv_enqueue_rules[],
    scl_spirv_extended_rules[], scl_spirv_group_rules[], scl_spirv_image_rules[], scl_spirv_line_rules[],
    scl_spirv_memory_rules[], scl_spirv_pipe_rules[], scl_spirv_type_rules[], scl_spirv_variable_rules[];

struct scl_spirv_reader {
    struct scl_unit *unit;
    LLVMBuilderRef builder;
    struct scl_bytes job;
    const uint32_t *words;
    size_t word_count;

    struct scl_spirv_instruction *instructions, *end;
    struct scl_spirv_instruction *entries_end; /* After the last entry point or execution mode. */
    struct scl_spirv_instruction **by_id;
    uint32_t id_bound;
    const struct scl_spirv_rule **rules; /* By opcode. */

    struct scl_spirv_instruction *at; /* Being translated, and named by a refusal. */
    const struct scl_spirv_rule *rule;
    struct scl_spirv_instruction *function; /* That it is part of, or NULL. */
    struct scl_values
        disguised;  /* That function's casts of built-in variables to the spaces that they were declared in. */
    bool contracts; /* Multiplications and additions may fuse. */

    struct scl_spirv_debug *debug; /* NULL if the module has no debug information. */
    LLVMValueRef scratch;          /* The function in which constants are folded, or NULL. */

    jmp_buf refused, *attempt;
    const char *lack;           /* What has ended the attempt. */
    struct scl_values disabled; /* The functions that cannot run. */
    struct scl_map lacks;       /* From each of those to the reason. */
    const char *text;           /* The module's assembly, once it has been needed. */
    unsigned quote_count;
};

/* validate.c */

/* Returns false, with the reason in the log, unless SPIRV-Tools accepts the module. */
bool scl_spirv_validate(struct scl_spirv_reader *reader);

/* The text of reader->at, or only its name if that is all that is wanted or known. */
const char *scl_spirv_spell(struct scl_spirv_reader *reader, bool in_full);

/* faults.c */

/* For a module that has no meaning. Logs the reason with the text of reader->at, and leaves scl_spirv_read. */
__attribute__((noreturn, format(printf, 2, 3))) void scl_spirv_refuse(struct scl_spirv_reader *reader,
                                                                      const char *format, ...);

/* For what the device cannot do. Ends the present attempt. Outside one, and under a strict profile, it refuses. */
__attribute__((noreturn, format(printf, 2, 3))) void scl_spirv_lack(struct scl_spirv_reader *reader, const char *format,
                                                                    ...);
__attribute__((noreturn)) void scl_spirv_share_lack(struct scl_spirv_reader *reader, const char *lack);

/* Runs a task, and returns what the device lacks for it, or NULL. Attempts do not nest. */
typedef void scl_spirv_task(struct scl_spirv_reader *reader, struct scl_spirv_instruction *instruction);
const char *scl_spirv_attempt(struct scl_spirv_reader *reader, scl_spirv_task *task,
                              struct scl_spirv_instruction *instruction);

/* Drops a function's body, and makes the kernels that reach it fail. */
void scl_spirv_disable(struct scl_spirv_reader *reader, LLVMValueRef function, const char *lack);

/* Logs each kernel that cannot run. Returns false if the build must fail, because no other is left. */
bool scl_spirv_report_lacks(struct scl_spirv_reader *reader);

/* module.c */

/* NULL for an instruction that the device lacks. */
const struct scl_spirv_rule *scl_spirv_rule_for(const struct scl_spirv_reader *reader, SpvOp opcode);

/* Whether the device lists what an OpCapability, an OpExtension or an OpExtInstImport names. */
bool scl_spirv_is_offered(const struct scl_spirv_reader *reader, const struct scl_spirv_instruction *declaration);

/* Applies the rule for an instruction, and records its result. */
void scl_spirv_translate(struct scl_spirv_reader *reader, struct scl_spirv_instruction *instruction);

/* index.c */

void scl_spirv_index(struct scl_spirv_reader *reader);

/* operands.c. An `index` counts the operands of reader->at. */

/* Refuses an instruction that has fewer operands or more. */
void scl_spirv_expect_operands(struct scl_spirv_reader *reader, unsigned least, unsigned most);
struct scl_spirv_instruction *scl_spirv_find(struct scl_spirv_reader *reader, uint32_t id);
uint32_t scl_spirv_literal(struct scl_spirv_reader *reader, unsigned index);
struct scl_spirv_instruction *scl_spirv_operand(struct scl_spirv_reader *reader, unsigned index);
LLVMValueRef scl_spirv_value(struct scl_spirv_reader *reader, unsigned index);

/* The value, which must be of this kind, or a vector of such. LLVMFloatTypeKind stands for every width. */
LLVMValueRef scl_spirv_value_of_kind(struct scl_spirv_reader *reader, unsigned index, LLVMTypeKind kind);
LLVMValueRef scl_spirv_value_of_type(struct scl_spirv_reader *reader, unsigned index, LLVMTypeRef type);

/* A scalar integer, zero-extended or cut to `bits`. */
LLVMValueRef scl_spirv_integer(struct scl_spirv_reader *reader, unsigned index, unsigned bits);

/* A pointer, cast to `space`. */
LLVMValueRef scl_spirv_pointer(struct scl_spirv_reader *reader, unsigned index, enum scl_space space);

/* The value of an integer constant. */
uint64_t scl_spirv_constant(struct scl_spirv_reader *reader, uint32_t id);

/* The operands of a decoration, or NULL if the instruction lacks it. */
const uint32_t *scl_spirv_decoration(const struct scl_spirv_instruction *target, SpvDecoration decoration);
bool scl_spirv_has_attribute(const struct scl_spirv_instruction *parameter, SpvFunctionParameterAttribute attribute);

/* The operands that follow a literal string. */
const uint32_t *scl_spirv_after_string(const uint32_t *string);

/* types.c */

LLVMTypeRef scl_spirv_type(struct scl_spirv_reader *reader, struct scl_spirv_instruction *type);
LLVMTypeRef scl_spirv_sized_type(struct scl_spirv_reader *reader, struct scl_spirv_instruction *type);
LLVMTypeRef scl_spirv_result_type(struct scl_spirv_reader *reader);
struct scl_spirv_instruction *scl_spirv_pointee(struct scl_spirv_reader *reader, struct scl_spirv_instruction *type);
enum scl_space scl_spirv_space(struct scl_spirv_reader *reader, SpvStorageClass storage);

/* The result's type, which must be of this kind and have as many components as `model`. */
LLVMTypeRef scl_spirv_result_like(struct scl_spirv_reader *reader, LLVMTypeKind kind, LLVMValueRef model);

/* The greatest power of two that divides `bytes`, or 1 for 0. */
unsigned scl_spirv_alignment(uint32_t bytes);

/* The kind of a type or of its components, with LLVMFloatTypeKind for every width. */
LLVMTypeKind scl_spirv_kind(LLVMTypeRef type);

/* As in OpenCL C, such as "uint4" or "image2d_t". */
const char *scl_spirv_number_name(struct scl_spirv_reader *reader, LLVMTypeRef type, char sign);
const char *scl_spirv_image_name(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *type);

/* composite.c: the members of vectors, arrays and structs alike. */

LLVMValueRef scl_spirv_extract(struct scl_spirv_reader *reader, LLVMValueRef whole, uint32_t index);
LLVMValueRef scl_spirv_insert(struct scl_spirv_reader *reader, LLVMValueRef whole, uint32_t index, LLVMValueRef part);

/* builtin.c */

struct scl_spirv_argument {
    LLVMValueRef value;
    const char *mangled; /* Its type. */
};

const char *scl_spirv_mangle(struct scl_spirv_reader *reader, struct scl_spirv_instruction *type, char sign);
struct scl_spirv_argument scl_spirv_argument(struct scl_spirv_reader *reader, unsigned index, char sign);
struct scl_spirv_argument scl_spirv_number(struct scl_spirv_reader *reader, LLVMValueRef value, char sign);

/* Calls a built-in function of OpenCL C. The arguments end with zeros. */
LLVMValueRef scl_spirv_call_list(struct scl_spirv_reader *reader, const char *name, LLVMTypeRef result,
                                 const struct scl_spirv_argument *arguments);
#define SCL_SPIRV_CALL(reader, name, result, ...)                                                                      \
    scl_spirv_call_list(reader, name, result, (struct scl_spirv_argument[]){__VA_ARGS__ __VA_OPT__(, ){0}})

/* Passes the operands from `first` on, and returns the instruction's result. A bool is an int both ways. */
LLVMValueRef scl_spirv_call_with_operands(struct scl_spirv_reader *reader, const char *name, unsigned first,
                                          const char *signs);

/* A rule's function: calls the built-in `name` with all the operands. */
LLVMValueRef scl_spirv_call_by_rule(struct scl_spirv_reader *reader);

/* Calls a function whose name is not mangled. */
LLVMValueRef scl_spirv_call_plain(struct scl_spirv_reader *reader, const char *name, LLVMTypeRef result,
                                  LLVMValueRef *arguments, unsigned count);

/* "work_group" or "sub_group", by the scope in the first operand. */
const char *scl_spirv_group_name(struct scl_spirv_reader *reader);

/* extended.c */

/* Whether an OpExtInst is of a set that only describes the module, such as debug information. */
bool scl_spirv_is_commentary(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *instruction);

/* Calls printf. The first argument is the format, in the constant space. */
LLVMValueRef scl_spirv_print(struct scl_spirv_reader *reader, LLVMValueRef *arguments, unsigned count);

/* assertion.c */

/* Whether the device supplies the body of this declared OpFunction. */
bool scl_spirv_is_assertion(const struct scl_spirv_reader *reader, const struct scl_spirv_instruction *function);
scl_spirv_task scl_spirv_define_assertion;

/* intrinsics.c */

/* The name of the intrinsic of LLVM's that an OpFunction imports, or NULL. */
const char *scl_spirv_intrinsic_name(const struct scl_spirv_instruction *function);
LLVMValueRef scl_spirv_call_intrinsic(struct scl_spirv_reader *reader, const char *name, LLVMTypeRef type,
                                      LLVMValueRef *arguments);

/* variables.c */

/* Makes, at the start of the current function, a built-in variable or a constant sampler. Else does nothing. */
void scl_spirv_make_for_function(struct scl_spirv_reader *reader, struct scl_spirv_instruction *instruction);

/* That of the variable or the parameter reader->at, which holds this type. */
unsigned scl_spirv_alignment_of(struct scl_spirv_reader *reader, LLVMTypeRef type);

/* Requires: the function is complete. */
void scl_spirv_read_builtins_privately(struct scl_spirv_reader *reader);

/* symbols.c */

scl_spirv_task scl_spirv_declare_function;
LLVMValueRef scl_spirv_add_function(struct scl_spirv_reader *reader, const char *name, LLVMTypeRef type);
LLVMValueRef scl_spirv_call_function(struct scl_spirv_reader *reader, LLVMValueRef function, LLVMValueRef *arguments);
bool scl_spirv_is_imported(const struct scl_spirv_instruction *symbol);
void scl_spirv_link_symbol(struct scl_spirv_reader *reader, struct scl_spirv_instruction *symbol);
void scl_spirv_name_internal_symbols(struct scl_spirv_reader *reader);

/* The OpEntryPoint that has this name, or else NULL. */
struct scl_spirv_instruction *scl_spirv_entry_point(struct scl_spirv_reader *reader, const char *name);

/* kernels.c */

void scl_spirv_make_kernels(struct scl_spirv_reader *reader);

/* debug/. None of these refuses a module. */

void scl_spirv_debug_begin(struct scl_spirv_reader *reader);
void scl_spirv_debug_end(struct scl_spirv_reader *reader);

/* These stand around the translation of the body of reader->function. */
void scl_spirv_debug_enter(struct scl_spirv_reader *reader);
void scl_spirv_debug_leave(struct scl_spirv_reader *reader);

/* Takes in what reader->at says of the position, the scope or a variable. Returns NULL, as a rule's function. */
LLVMValueRef scl_spirv_debug_follow(struct scl_spirv_reader *reader);

/* What the source calls a parameter of a function that has been translated, or NULL. */
const char *scl_spirv_debug_parameter_name(const struct scl_spirv_reader *reader, LLVMValueRef parameter);
