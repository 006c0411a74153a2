/* Wraps LLVM's demangler. */
#include "compiler/bridge/demangle.h"

#include <llvm/Demangle/Demangle.h>

char *scl_demangle(const char *name)
{
    /* It recurses as deeply as a name nests, and it would take a plain name such as "f" for a type. */
    constexpr size_t most_bytes = 8192;
    std::string_view text = name;
    return text.size() <= most_bytes && text.substr(0, 2) == "_Z" ? llvm::itaniumDemangle(text) : nullptr;
}
