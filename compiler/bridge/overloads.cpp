/* Clang declares the overloads of a built-in only when a search for the name finds nothing, so one function of the
 * program's would hide them all. Here they are put beside the program's before each use of the name, except those with
 * the same parameters. They are taken away before a further declaration, which might conflict with one of them. */
#include "compiler/bridge/overloads.h"

#include <clang/AST/DeclContextInternals.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Lookup.h>

// NOLINTBEGIN(clang-analyzer-core.StackAddressEscape): it misreads the tagged pointers of Clang's StoredDeclsList.
namespace
{

namespace tok = clang::tok;
using Functions = llvm::SmallVector<clang::FunctionDecl *, 0>;

class Overloads
{
  public:
    explicit Overloads(clang::CompilerInstance &compiler) : compiler(compiler)
    {
    }

    void operator()(const clang::Token &token)
    {
        if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
            depth++;
        else if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace))
            depth--;
        else if (depth == 0 && token.isOneOf(tok::equal, tok::semi))
            in_initialiser = token.is(tok::equal);
        else if (token.is(tok::identifier) && token.getIdentifierInfo()->getFETokenInfo() && compiler.hasSema())
            see_name(compiler.getSema(), token.getIdentifierInfo());
    }

  private:
    struct Name {
        Functions built_in, shown;
        bool is_looked_up = false, is_shown = false;
    };

    void see_name(clang::Sema &sema, clang::IdentifierInfo *identifier)
    {
        auto known = names.find(identifier);
        if (depth == 0 && !in_initialiser) {
            if (known != names.end())
                hide(sema, identifier, known->second);
        } else if (known == names.end() || !known->second.is_shown) {
            Functions own = find_own(sema, identifier);
            if (!own.empty())
                show(sema, identifier, names[identifier], own);
        }
    }

    static Functions find_own(clang::Sema &sema, clang::IdentifierInfo *identifier)
    {
        Functions own;
        for (clang::NamedDecl *declaration : sema.IdResolver.decls(identifier))
            if (clang::FunctionDecl *function = declaration->getUnderlyingDecl()->getAsFunction())
                if (sema.TUScope->isDeclScope(declaration) && !function->isImplicit())
                    own.push_back(function);
        return own;
    }

    static Functions find_built_in(clang::Sema &sema, clang::IdentifierInfo *identifier)
    {
        Functions found;
        // Those that Clang itself implements, such as to_global, have no overloads, and a search would declare them.
        unsigned id = identifier->getBuiltinID();
        if (id && !sema.Context.BuiltinInfo.isPredefinedLibFunction(id))
            return found;
        clang::LookupResult result(sema, identifier, {}, clang::Sema::LookupOrdinaryName);
        result.suppressDiagnostics();
        sema.LookupBuiltin(result);
        for (clang::NamedDecl *declaration : result)
            if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration))
                found.push_back(function);
        return found;
    }

    static void show(clang::Sema &sema, clang::IdentifierInfo *identifier, Name &name, const Functions &own)
    {
        if (!std::exchange(name.is_looked_up, true))
            name.built_in = find_built_in(sema, identifier);
        name.is_shown = true;
        for (clang::FunctionDecl *built_in : name.built_in) {
            if (!llvm::all_of(own, [&](auto *function) { return sema.IsOverload(function, built_in, false); }))
                continue;
            sema.IdResolver.tryAddTopLevelDecl(built_in, identifier);
            sema.TUScope->AddDecl(built_in);
            if (clang::StoredDeclsList *list = qualified(sema, identifier))
                list->prependDeclNoReplace(built_in);
            name.shown.push_back(built_in);
        }
    }

    static void hide(clang::Sema &sema, clang::IdentifierInfo *identifier, Name &name)
    {
        for (clang::FunctionDecl *built_in : name.shown) {
            // A declaration in `extern "C" { }` may have taken its place.
            if (!sema.TUScope->isDeclScope(built_in))
                continue;
            sema.IdResolver.RemoveDecl(built_in);
            sema.TUScope->RemoveDecl(built_in);
            if (clang::StoredDeclsList *list = qualified(sema, identifier))
                list->remove(built_in);
        }
        name.shown.clear();
        name.is_shown = false;
    }

    // What C++ finds for `::name`.
    static clang::StoredDeclsList *qualified(clang::Sema &sema, clang::IdentifierInfo *identifier)
    {
        clang::TranslationUnitDecl *unit = sema.Context.getTranslationUnitDecl();
        if (!sema.getLangOpts().CPlusPlus || unit->lookup(identifier).empty())
            return nullptr;
        return &(*unit->getLookupPtr())[identifier];
    }

    clang::CompilerInstance &compiler;
    llvm::DenseMap<clang::IdentifierInfo *, Name> names;
    int depth = 0;               // Of brackets.
    bool in_initialiser = false; // Outside of both, a function's name can only be declared.
};

} // namespace
// NOLINTEND(clang-analyzer-core.StackAddressEscape)

llvm::unique_function<void(const clang::Token &)> scl_overloads_watch(clang::CompilerInstance &compiler)
{
    return Overloads(compiler);
}
