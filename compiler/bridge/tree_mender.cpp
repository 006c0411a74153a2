/* Mends the syntax trees on which Clang 22's code generator would crash, or leave a function without a body. */
#include "compiler/bridge/tree_mender.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>

namespace
{

using llvm::dyn_cast, llvm::dyn_cast_if_present;

class TreeMender : public clang::ASTConsumer
{
    void Initialize(clang::ASTContext &given) override
    {
        context = &given;
    }

    bool HandleTopLevelDecl(clang::DeclGroupRef group) override
    {
        for (clang::Decl *declaration : group)
            mend(declaration);
        return true;
    }

    void HandleInlineFunctionDefinition(clang::FunctionDecl *function) override
    {
        mend(function);
    }

    void mend(clang::Decl *declaration)
    {
        if (context->getDiagnostics().hasErrorOccurred() || declaration->isTemplated())
            return;
        auto *function = dyn_cast<clang::FunctionDecl>(declaration);
        auto *assembly = dyn_cast<clang::FileScopeAsmDecl>(declaration);
        if (function && function->doesThisDeclarationHaveABody()) {
            keep_inline_body(function);
            mend_tree(function->getBody());
        } else if (auto *variable = dyn_cast<clang::VarDecl>(declaration); variable && variable->hasInit()) {
            mend_tree(variable->getInit());
        } else if (assembly && !assembly->getAsmString().empty()) {
            // The module would not say where it came from.
            refuse(assembly->getLocation(), "inline assembly is not supported");
        } else if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
            for (clang::Decl *member : llvm::cast<clang::DeclContext>(declaration)->decls())
                mend(member);
        }
    }

    // C99 lets a compiler drop the body of a plain `inline` function, which Clang does if no call will be inlined.
    void keep_inline_body(clang::FunctionDecl *function)
    {
        if ((function->hasAttr<clang::NoInlineAttr>() || function->hasAttr<clang::DeviceKernelAttr>()) &&
            context->GetGVALinkageForFunction(function) == clang::GVA_AvailableExternally) {
            function->addAttr(clang::GNUInlineAttr::CreateImplicit(*context));
            function->addAttr(clang::WeakAttr::CreateImplicit(*context));
        }
    }

    void mend_tree(clang::Stmt *root)
    {
        llvm::SmallVector<clang::Stmt *, 64> pending = {root};
        while (!pending.empty()) {
            clang::Stmt *node = pending.pop_back_val();
            if (!node)
                continue;
            if (auto *block = dyn_cast<clang::BlockExpr>(node))
                pending.push_back(block->getBody());
            mend_node(node);
            for (clang::Stmt *&child : node->children()) {
                // The generator looks for a block's literal through casts, but not through parentheses.
                if (auto *inner = dyn_cast_if_present<clang::ParenExpr>(child); inner && is_block(inner))
                    child = inner->IgnoreParens();
                pending.push_back(child);
            }
        }
    }

    static bool is_block(const clang::Expr *value)
    {
        return !value->getType().isNull() && value->getType()->isBlockPointerType();
    }

    void mend_node(clang::Stmt *node)
    {
        if (auto *cast = dyn_cast<clang::ImplicitCastExpr>(node)) {
            // As in `queue == 0`.
            if (cast->getCastKind() == clang::CK_NullToPointer && cast->getType()->isOpenCLSpecificType())
                cast->setCastKind(clang::CK_ZeroToOCLOpaqueType);
        } else if (auto *statement = dyn_cast<clang::DeclStmt>(node)) {
            for (clang::Decl *declaration : statement->decls())
                if (auto *variable = dyn_cast<clang::VarDecl>(declaration))
                    mend_zeros(variable);
        } else if (llvm::isa<clang::RecoveryExpr>(node)) {
            refuse(node->getBeginLoc(),
                   "Clang cannot compile this. A list of events or queues may not mix 0 with other values");
        }
    }

    // Clang gives up on `event_t events[2] = {0, 0}`, and reports no error.
    void mend_zeros(clang::VarDecl *variable)
    {
        auto *failed = dyn_cast_if_present<clang::RecoveryExpr>(variable->getInit());
        if (!failed || failed->subExpressions().size() != 1)
            return;
        const auto *list = dyn_cast<clang::InitListExpr>(failed->subExpressions().front());
        const clang::ArrayType *array = context->getAsArrayType(variable->getType());
        if (!list || !array || !is_zeros(list))
            return;
        if (array->isIncompleteArrayType())
            variable->setType(context->getConstantArrayType(array->getElementType(),
                                                            llvm::APInt(64, list->getNumInits()), nullptr,
                                                            clang::ArraySizeModifier::Normal, 0));
        variable->setInit(new (*context) clang::ImplicitValueInitExpr(variable->getType()));
    }

    bool is_zeros(const clang::Expr *value) const
    {
        if (const auto *list = dyn_cast<clang::InitListExpr>(value))
            return llvm::all_of(list->inits(), [this](const clang::Expr *item) { return is_zeros(item); });
        const auto *literal = dyn_cast<clang::IntegerLiteral>(value->IgnoreParenCasts());
        return literal && literal->getValue().isZero();
    }

    void refuse(clang::SourceLocation place, const char *text)
    {
        clang::DiagnosticsEngine &diagnostics = context->getDiagnostics();
        diagnostics.Report(place, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0")) << text;
    }

    clang::ASTContext *context = nullptr;
};

} // namespace

std::unique_ptr<clang::ASTConsumer> scl_tree_mender_create()
{
    return std::make_unique<TreeMender>();
}
