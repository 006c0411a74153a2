/* Keeps the built-in functions in view beside a program's own of the same names. For the bridge's C++ only. */
#pragma once

#include <llvm/ADT/FunctionExtras.h>

namespace clang
{
class CompilerInstance;
class Token;
} // namespace clang

/* Returns a function that must hear of each token just before the parser does. */
llvm::unique_function<void(const clang::Token &)> scl_overloads_watch(clang::CompilerInstance &compiler);
