/* The operations on debug information that LLVM's C API lacks. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the compile unit, and marks the module as one with debug information. */
void scl_debug_begin_unit(LLVMModuleRef module, LLVMDIBuilderRef builder, LLVMMetadataRef file, bool is_cxx);

struct scl_debug_struct {
    const char *name;
    LLVMMetadataRef context, file;
    unsigned line;
    uint64_t bits;
    bool is_union, is_declaration;
};

/* The node is never merged with another, so its members may be added later, and may refer to it. */
LLVMMetadataRef scl_debug_create_struct(LLVMContextRef context, const struct scl_debug_struct *description);
void scl_debug_set_members(LLVMMetadataRef whole, LLVMMetadataRef members, LLVMMetadataRef template_arguments);

/* The argument is `value` if that is an integer constant, and else the type. */
LLVMMetadataRef scl_debug_create_template_argument(const char *name, LLVMMetadataRef type, LLVMValueRef value);

/* A location that is never merged with another, so that two calls on one line stay apart. */
LLVMMetadataRef scl_debug_create_call_site(LLVMMetadataRef scope, unsigned line, unsigned column,
                                           LLVMMetadataRef inlined_at);

/* The first of a location and those that it is inlined at whose function is not artificial, or NULL. */
LLVMMetadataRef scl_debug_skip_artificial(LLVMMetadataRef location);

struct scl_debug_pointer {
    const char *name; /* Not terminated. */
    size_t name_bytes;
    uint64_t offset_bytes;
};

/* Looks among the parameters of the outermost function that was inlined into `function`, past the first `*passed`, for
 * a struct of this size. Lists up to `most` of the pointers that lie in it, returns their number, and updates
 * `*passed`. */
size_t scl_debug_list_pointers(LLVMValueRef function, unsigned *passed, uint64_t bytes,
                               struct scl_debug_pointer *pointers, size_t most);

/* Whether both functions have descriptions, and the same name in them. */
bool scl_debug_are_namesakes(LLVMValueRef first, LLVMValueRef second);

/* Gives a described function this name in the debugger, and no other. */
void scl_debug_rename(LLVMValueRef function, const char *name);

/* Removes the address spaces from the locations of variables, which gdb cannot evaluate. */
void scl_debug_forget_spaces(LLVMModuleRef module);

/* Removes a function's own debug information. */
void scl_debug_strip(LLVMValueRef function);

/* Leaves a function only the name that the source gave it. */
void scl_debug_forget_linkage_name(LLVMValueRef function);

/* Makes the description of a global that is static in some function describe a variable of that function instead. */
void scl_debug_localise(LLVMValueRef global);

/* Takes out of the module's lists each global's description that no defined global has. */
void scl_debug_drop_lost_globals(LLVMModuleRef module);

/* Copies to an alloca each address or value that the function's variables have outside one, so that it outlives its
 * last use. */
void scl_debug_pin_variables(LLVMValueRef function);

/* gdb prints a vector as text if its elements are bytes under another name, as uchar is. This drops such names. */
void scl_debug_make_vectors_plain(LLVMModuleRef module);

/* One 64-bit word of a record, or three that are called x, y and z. */
struct scl_debug_field {
    const char *name;
    unsigned word;
    bool is_triple;
    bool is_for_libraries; /* Artificial functions have it too. */
};

/* Describes the fields as variables of each function of the source that has code in the alloca's function. Where a name
 * would hide one of the program's, "softcl_" goes in front. */
void scl_debug_add_fields(LLVMValueRef alloca, const struct scl_debug_field *fields, size_t count);

/* Gives a function without a description that of the outermost function which was inlined into it, if any was. */
void scl_debug_adopt_inlined(LLVMValueRef function);

#ifdef __cplusplus
}
#endif
