/* Holds Clang's preprocessor and parser to the limits of abi/limits.h. For the bridge's C++ only. */
#pragma once

#include <llvm/ADT/FunctionExtras.h>

namespace clang
{
class CompilerInstance;
class Token;
} // namespace clang

/* Takes the preprocessor's one place for a watcher of tokens. `parsed`, unless it is empty, hears of each token that
 * reaches the parser. Past a limit, the log gets a fatal error and the source ends there. */
void scl_source_limits_enforce(clang::CompilerInstance &compiler,
                               llvm::unique_function<void(const clang::Token &)> parsed);
