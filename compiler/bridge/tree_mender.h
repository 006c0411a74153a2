/* Mends the syntax trees on which Clang's code generator would go wrong. For the bridge's C++ only. */
#pragma once

#include <memory>

namespace clang
{
class ASTConsumer;
}

/* The consumer must come before the code generator. */
std::unique_ptr<clang::ASTConsumer> scl_tree_mender_create();
