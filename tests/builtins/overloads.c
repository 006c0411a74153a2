/* The library defines every overload that Clang's opencl-c.h declares for the device's features.
 *
 * The arguments are bitcode files, in which the build has given each of the header's prototypes an empty body.
 */
#include "compiler/ir/emit.h"
#include "compiler/library/library.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <string.h>

/* The header declares over 9,000 overloads, so fewer means that the build lost them. */
enum { FEWEST_OVERLOADS = 9000 };

/* Declares the function in the unit's module, and makes a use of it. */
static LLVMValueRef declare(struct scl_unit *unit, LLVMValueRef prototype)
{
    LLVMValueRef function =
        LLVMAddFunction(unit->module, scl_inspect_name(prototype), LLVMGlobalGetValueType(prototype));
    LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(prototype));
    LLVMSetInitializer(LLVMAddGlobal(unit->module, LLVMTypeOf(function), ""), function);
    return function;
}

static unsigned count_left_undefined(struct scl_unit *unit)
{
    unsigned count = 0;
    SCL_EACH_FUNCTION (function, unit->module) {
        const char *name = scl_inspect_name(function);
        if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) && strncmp(name, "__scl_", 6) != 0 &&
            strncmp(name, "scl_host_", strlen("scl_host_")) != 0) {
            printf("%s: %s\n", scl_library_provides(unit, function, NULL) ? "provided but not linked" : "missing",
                   name);
            count++;
        }
    }
    return count;
}

/* The header leaves the access qualifier out of some of Intel's block writes, which then write a read-only image. */
static bool is_mistaken(const char *name)
{
    return strstr(name, "intel_sub_group_block_write") && strstr(name, "ocl_image2d_ro");
}

static bool check(struct scl_unit *unit, const char *path)
{
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef header;
    char *complaint = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &complaint) ||
        LLVMParseBitcodeInContext2(unit->context, buffer, &header)) {
        printf("cannot read %s\n", path);
        return false;
    }
    LLVMDisposeMemoryBuffer(buffer);

    unit->module = LLVMModuleCreateWithNameInContext("program", unit->context);
    unsigned declared = 0, provided = 0;
    SCL_EACH_FUNCTION (prototype, header)
        if (strncmp(scl_inspect_name(prototype), "_Z", 2) == 0 && !is_mistaken(scl_inspect_name(prototype))) {
            declared++;
            provided += scl_library_provides(unit, declare(unit, prototype), NULL);
        }
    bool linked = scl_library_link(unit);
    fflush(unit->log);
    printf("%s%s: %u of %u overloads are provided\n", unit->log_text, path, provided, declared);
    return linked && count_left_undefined(unit) == 0 && provided == declared && declared >= FEWEST_OVERLOADS &&
           !LLVMVerifyModule(unit->module, LLVMPrintMessageAction, NULL);
}

int main(int count, char **paths)
{
    bool passed = count > 1;
    for (int i = 1; i < count; i++) {
        struct scl_unit unit;
        if (!scl_unit_init(&unit))
            return 1;
        passed &= check(&unit, paths[i]);
        scl_unit_finish(&unit);
    }
    return !passed;
}
