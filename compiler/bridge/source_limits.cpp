/* Watches tokens, since whatever makes Clang recurse or allocate has first to pass through its preprocessor. */
#include "compiler/bridge/source_limits.h"

#include "abi/limits.h"
#include "compiler/bridge/recovery.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace
{

namespace tok = clang::tok;

// Bounds the depth of syntax trees. The parser reads `a + b + c` with a loop, but what comes after it recurses.
class Chains
{
  public:
    // Returns the most operators that can be nested in what has been read of the innermost brackets.
    unsigned add(tok::TokenKind kind)
    {
        Level &level = levels.back();
        if (kind == tok::semi) {
            level.end_chain();
            level.is_list = level.declares = false;
        } else if (kind == tok::comma && (level.is_list || level.declares)) {
            level.end_chain();
        } else if (kind == tok::l_paren || kind == tok::l_square || kind == tok::l_brace) {
            level.operators++;
            levels.push_back({kind == tok::l_brace && may_open_list(), starts_heading(previous)});
        } else if ((kind == tok::r_paren || kind == tok::r_square || kind == tok::r_brace) && levels.size() > 1) {
            close(kind);
        } else if (tok::getPunctuatorSpelling(kind)) {
            level.operators++;
        } else if (kind == tok::identifier && may_name_type(previous)) {
            level.declares = true;
        }
        previous = kind;
        return levels.back().depth();
    }

  private:
    // In a list or a declaration, commas are no operators.
    struct Level {
        bool is_list = false;    // Of initial values or enumerators. A semicolon shows that it was none.
        bool is_heading = false; // Parentheses that a block can follow.
        bool declares = false;
        unsigned operators = 0, deepest_operand = 0, deepest_ended = 0;

        unsigned depth() const
        {
            return operators + deepest_operand;
        }

        void end_chain()
        {
            deepest_ended = std::max(deepest_ended, depth());
            operators = deepest_operand = 0;
        }
    };

    static bool may_name_type(tok::TokenKind kind)
    {
        return llvm::is_contained({tok::identifier, tok::kw_bool, tok::kw_char, tok::kw_short, tok::kw_int,
                                   tok::kw_long, tok::kw_signed, tok::kw_unsigned, tok::kw_half, tok::kw_float,
                                   tok::kw_double, tok::kw_const},
                                  kind);
    }

    static bool starts_heading(tok::TokenKind kind)
    {
        return llvm::is_contained({tok::identifier, tok::kw_if, tok::kw_for, tok::kw_while, tok::kw_switch, tok::caret},
                                  kind);
    }

    bool may_open_list() const
    {
        if (previous == tok::r_paren)
            return !closed_heading;
        if (previous == tok::l_brace)
            return levels.back().is_list;
        return !llvm::is_contained(
            {tok::semi, tok::r_brace, tok::kw_else, tok::kw_do, tok::colon, tok::l_paren, tok::caret}, previous);
    }

    void close(tok::TokenKind kind)
    {
        Level inner = levels.pop_back_val(), &outer = levels.back();
        inner.end_chain();
        outer.deepest_operand = std::max(outer.deepest_operand, inner.deepest_ended);
        // Blocks follow each other without semicolons.
        if (kind == tok::r_brace && !inner.is_list) {
            outer.end_chain();
            outer.declares = false;
        }
        closed_heading = inner.is_heading;
    }

    llvm::SmallVector<Level, 32> levels = {{}};
    tok::TokenKind previous = tok::unknown;
    bool closed_heading = false;
};

class Limits : public clang::PPCallbacks
{
  public:
    Limits(clang::CompilerInstance &compiler, llvm::unique_function<void(const clang::Token &)> parsed)
        : compiler(compiler), preprocessor(compiler.getPreprocessor()), parsed(std::move(parsed)),
          stack_top(static_cast<char *>(__builtin_frame_address(0)))
    {
    }

    void see(const clang::Token &token)
    {
        // Pasting can double a token's length with each macro.
        size_t weight = token.isAnnotation() ? 1 : 1 + token.getLength() / sizeof token;
        steps += weight;
        if (preprocessor.getTokenCount() != parsed_count) {
            see_parsed(token);
        } else if (token.is(tok::eod)) {
            end_expansion();
        } else {
            pending += weight;
            check_preprocessor();
        }
    }

  private:
    void see_parsed(const clang::Token &token)
    {
        parsed_count = preprocessor.getTokenCount();
        end_expansion();
        if (parsed_count > SCL_MOST_TOKENS)
            refuse(token, "the program has more than %0 tokens after preprocessing", SCL_MOST_TOKENS);
        else if (chains.add(token.getKind()) > SCL_MOST_CHAINED_OPERATORS)
            refuse(token, "more than %0 operators are chained or nested here", SCL_MOST_CHAINED_OPERATORS);
        else if (scope_depth() > SCL_MOST_SCOPES)
            refuse(token, "more than %0 scopes are nested here", SCL_MOST_SCOPES);
        else if (is_stack_spent())
            refuse(token, "this is nested too deeply for the parser's %0 MiB of stack", SCL_MOST_PARSER_STACK_MIB);
        // Even after a fatal error, Clang would read on. The token is the one that the parser is about to get.
        if (refused)
            const_cast<clang::Token &>(token).setKind(tok::eof);
        else
            parsed(token);
    }

    void MacroExpands(const clang::Token &, const clang::MacroDefinition &definition, clang::SourceRange,
                      const clang::MacroArgs *) override
    {
        steps++;
        const clang::MacroInfo &macro = *definition.getMacroInfo();
        for (const clang::IdentifierInfo *parameter : macro.params()) {
            size_t uses = llvm::count_if(
                macro.tokens(), [&](const clang::Token &token) { return token.getIdentifierInfo() == parameter; });
            most_uses = std::max(most_uses, uses);
        }
        check_preprocessor();
    }

    void end_expansion()
    {
        pending = 0;
        most_uses = 1;
    }

    unsigned scope_depth() const
    {
        const clang::Scope *scope = compiler.hasSema() ? compiler.getSema().getCurScope() : nullptr;
        return scope ? scope->getDepth() : 0;
    }

    bool is_stack_spent() const
    {
        return stack_top - static_cast<char *>(__builtin_frame_address(0)) > SCL_MOST_PARSER_STACK_MIB << 20;
    }

    // There is no way to unwind the preprocessor from inside a macro or a directive.
    void check_preprocessor() const
    {
        if (pending * most_uses > SCL_MOST_TOKENS)
            scl_recovery_abandon("a macro's expansion may exceed the limit on tokens");
        if (steps > SCL_MOST_PREPROCESSOR_STEPS)
            scl_recovery_abandon("macros and includes exceed the limit on the preprocessor's work");
        if (is_stack_spent())
            scl_recovery_abandon("macros or a condition are nested too deeply");
    }

    template <size_t length> void refuse(const clang::Token &token, const char (&message)[length], unsigned limit)
    {
        clang::DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
        if (!refused)
            diagnostics.Report(token.getLocation(),
                               diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, message))
                << limit;
        refused = true;
    }

    const clang::CompilerInstance &compiler;
    clang::Preprocessor &preprocessor;
    llvm::unique_function<void(const clang::Token &)> parsed;
    const char *stack_top;
    Chains chains;
    unsigned parsed_count = 0;
    size_t steps = 0;
    // An argument is copied for each use in its macro's body, and no watcher sees that happen. So the tokens that were
    // read since the parser last got one count as often as any macro that is expanding uses one parameter.
    size_t pending = 0, most_uses = 1;
    bool refused = false;
};

} // namespace

void scl_source_limits_enforce(clang::CompilerInstance &compiler,
                               llvm::unique_function<void(const clang::Token &)> parsed)
{
    clang::Preprocessor &preprocessor = compiler.getPreprocessor();
    auto limits = std::make_unique<Limits>(compiler, std::move(parsed));
    preprocessor.setPreprocessToken(true);
    preprocessor.setTokenWatcher([&limits = *limits](const clang::Token &token) { limits.see(token); });
    preprocessor.addPPCallbacks(std::move(limits));
}
