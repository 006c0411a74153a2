/* Clang's front end, from source in memory to a module. */
#include "compiler/bridge/clang.h"

#include "abi/limits.h"
#include "compiler/bridge/overloads.h"
#include "compiler/bridge/source_limits.h"
#include "compiler/bridge/tree_mender.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/Stack.h>
#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <sys/stat.h>

namespace
{

using llvm::ErrorOr;
using llvm::MemoryBuffer;
namespace vfs = llvm::vfs;

// A file whose text has been read already, so that Clang sees the very bytes that were reported.
class ReadFile : public vfs::File
{
  public:
    ReadFile(vfs::Status status, std::unique_ptr<MemoryBuffer> text) : info(std::move(status)), text(std::move(text))
    {
    }

    ErrorOr<vfs::Status> status() override
    {
        return info;
    }

    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const llvm::Twine &name, int64_t, bool, bool) override
    {
        return MemoryBuffer::getMemBufferCopy(text->getBuffer(), name);
    }

    std::error_code close() override
    {
        return {};
    }

  private:
    vfs::Status info;
    std::unique_ptr<MemoryBuffer> text;
};

// The request's files, in front of the real file system.
class Files : public vfs::ProxyFileSystem
{
  public:
    explicit Files(const scl_clang_request &request) : ProxyFileSystem(vfs::getRealFileSystem()), request(request)
    {
        for (const scl_clang_file &file : llvm::ArrayRef(request.files, request.file_count)) {
            memory.addFile(file.path, 0, MemoryBuffer::getMemBuffer({file.text, file.bytes}, file.path));
            total_bytes += file.bytes;
        }
    }

    bool is_too_much() const
    {
        return total_bytes > static_cast<uint64_t>(SCL_MOST_SOURCE_MIB) << 20;
    }

    ErrorOr<vfs::Status> status(const llvm::Twine &path) override
    {
        if (is_in_memory(path.str()))
            return memory.status(path);
        ErrorOr<vfs::Status> found = ProxyFileSystem::status(path);
        if (!found) {
            report(SCL_CLANG_ABSENT, path, {});
            return found;
        }
        scl_clang_file file = {};
        file.device = found->getUniqueID().getDevice();
        file.inode = found->getUniqueID().getFile();
        file.type = found->isRegularFile() ? S_IFREG : found->isDirectory() ? S_IFDIR : 0;
        report(SCL_CLANG_PRESENT, path, file);
        return found;
    }

    bool exists(const llvm::Twine &path) override
    {
        return static_cast<bool>(status(path));
    }

    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine &path) override
    {
        if (is_in_memory(path.str()))
            return memory.openFileForRead(path);
        ErrorOr<vfs::Status> found = status(path);
        if (!found)
            return found.getError();
        // A device or a pipe might never end.
        if (!found->isRegularFile())
            return std::make_error_code(found->isDirectory() ? std::errc::is_a_directory : std::errc::not_supported);
        total_bytes += found->getSize();
        if (is_too_much())
            return std::make_error_code(std::errc::file_too_large);
        // Volatile files are copied. A mapped one would raise SIGBUS if it were cut short meanwhile.
        auto text = getUnderlyingFS().getBufferForFile(path, -1, false, /*IsVolatile=*/true);
        if (!text)
            return text.getError();
        llvm::StringRef bytes = (*text)->getBuffer();
        scl_clang_file file = {};
        file.text = bytes.data();
        file.bytes = bytes.size();
        report(SCL_CLANG_READ, path, file);
        return std::make_unique<ReadFile>(vfs::Status::copyWithNewSize(*found, bytes.size()), std::move(*text));
    }

  private:
    bool is_in_memory(llvm::StringRef path)
    {
        return path.starts_with(SCL_CLANG_FOLDER) || (path.starts_with("/") && memory.exists(path));
    }

    void report(scl_clang_lookup lookup, const llvm::Twine &path, scl_clang_file file)
    {
        std::string name = path.str();
        file.path = name.c_str();
        request.observe(request.observer, lookup, &file);
    }

    const scl_clang_request &request;
    vfs::InMemoryFileSystem memory;
    uint64_t total_bytes = 0;
};

// Notes whether the program reads the time, and lets it enable any extension whose macro is defined.
class Directives : public clang::PPCallbacks
{
  public:
    Directives(clang::Preprocessor &preprocessor, scl_clang_outcome &outcome)
        : preprocessor(preprocessor), outcome(outcome)
    {
    }

  private:
    void MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition, clang::SourceRange,
                      const clang::MacroArgs *) override
    {
        outcome.time_was_read |=
            definition.getMacroInfo()->isBuiltinMacro() &&
            llvm::is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"}, name.getIdentifierInfo()->getName());
    }

    // `#pragma GCC dependency` warns if one file is older than another.
    void PragmaDirective(clang::SourceLocation start, clang::PragmaIntroducerKind) override
    {
        const char *line = preprocessor.getSourceManager().getCharacterData(start);
        outcome.time_was_read |= llvm::StringRef(line, strnlen(line, 64)).split('\n').first.contains("dependency");
    }

    // Clang would warn if it does not know the extension, or knows it only from a later version of the language.
    void PragmaOpenCLExtension(clang::SourceLocation start, const clang::IdentifierInfo *name,
                               clang::SourceLocation end, unsigned) override
    {
        if (!name->hasMacroDefinition())
            return;
        clang::DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
        diagnostics.pushMappings(start);
        for (unsigned id : {clang::diag::warn_pragma_unknown_extension, clang::diag::warn_pragma_unsupported_extension})
            diagnostics.setSeverity(id, clang::diag::Severity::Ignored, start);
        diagnostics.popMappings(end);
    }

    clang::Preprocessor &preprocessor;
    scl_clang_outcome &outcome;
};

// Refuses the program's first use of double where cl_khr_fp64 is not enabled. It watches tokens, because Clang's own
// warning misses the vector types, and -w would silence it.
class DoublePragmaWatch : public clang::PPCallbacks
{
  public:
    void see(clang::Preprocessor &preprocessor, const clang::Token &token)
    {
        if (enabled || refused || token.isAnnotation() || !names_double(token.getIdentifierInfo()) ||
            preprocessor.getSourceManager().isInSystemHeader(token.getLocation()))
            return;
        refused = true;
        clang::DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
        diagnostics.Report(token.getLocation(),
                           diagnostics.getCustomDiagID(
                               clang::DiagnosticsEngine::Error,
                               "on this device, double needs '#pragma OPENCL EXTENSION cl_khr_fp64 : enable'"));
    }

  private:
    static bool names_double(const clang::IdentifierInfo *identifier)
    {
        llvm::StringRef name = identifier ? identifier->getName() : "";
        if (name.consume_front("convert_"))
            name = name.split('_').first;
        return name.consume_front("double") && llvm::is_contained({"", "2", "3", "4", "8", "16"}, name);
    }

    void PragmaOpenCLExtension(clang::SourceLocation, const clang::IdentifierInfo *name, clang::SourceLocation,
                               unsigned state) override
    {
        if (name->isStr("cl_khr_fp64"))
            enabled = state == 1;
        else if (name->isStr("all") && state == 0)
            enabled = false;
    }

    bool enabled = false, refused = false;
};

void refuse_missing_word(clang::Preprocessor &preprocessor, const clang::Token &token, const char *const *words)
{
    const clang::IdentifierInfo *identifier = token.isAnnotation() ? nullptr : token.getIdentifierInfo();
    for (; identifier && *words; words++) {
        if (identifier->getName() != *words || preprocessor.getSourceManager().isInSystemHeader(token.getLocation()))
            continue;
        clang::DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
        diagnostics.Report(token.getLocation(),
                           diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "this device has no %0"))
            << *words;
    }
}

// spir64 aligns an i128 to 8 bytes, and every CPU to 16. Unless Clang lays structs out with that in mind, retargeting
// moves their members.
class WideIntegerAligner : public clang::ASTConsumer
{
  public:
    explicit WideIntegerAligner(llvm::Module &module) : module(module)
    {
    }

  private:
    void Initialize(clang::ASTContext &) override
    {
        module.setDataLayout(module.getDataLayoutStr() + "-i128:128");
    }

    llvm::Module &module;
};

// Clang's own EmitLLVMOnlyAction would link in, and set up, a whole back end.
class EmitModule : public clang::ASTFrontendAction
{
  public:
    EmitModule(llvm::LLVMContext &context, const scl_clang_request &request) : context(context), request(request)
    {
    }

    scl_clang_outcome outcome = {};

  private:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler, llvm::StringRef) override
    {
        // As if the first line held `#line 2 "shown_name"`.
        clang::SourceManager &sources = compiler.getSourceManager();
        sources.AddLineNote(sources.getLocForStartOfFile(sources.getMainFileID()), 2,
                            static_cast<int>(sources.getLineTableFilenameID(request.shown_name)), false, false,
                            clang::SrcMgr::C_User);
        clang::Preprocessor &preprocessor = compiler.getPreprocessor();
        DoublePragmaWatch *doubles = nullptr;
        if (request.double_needs_pragma) {
            auto watch = std::make_unique<DoublePragmaWatch>();
            doubles = watch.get();
            preprocessor.addPPCallbacks(std::move(watch));
        }
        preprocessor.addPPCallbacks(std::make_unique<Directives>(preprocessor, outcome));
        overloads = scl_overloads_watch(compiler);
        scl_source_limits_enforce(compiler, [&preprocessor, doubles, this](const clang::Token &token) {
            overloads(token);
            refuse_missing_word(preprocessor, token, request.missing_words);
            if (doubles)
                doubles->see(preprocessor, token);
        });

        std::unique_ptr<clang::CodeGenerator> owned = clang::CreateLLVMCodeGen(compiler, request.shown_name, context);
        generator = owned.get();
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.push_back(scl_tree_mender_create());
        consumers.push_back(std::move(owned));
        consumers.push_back(std::make_unique<WideIntegerAligner>(*generator->GetModule()));
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }

    void EndSourceFileAction() override
    {
        if (!generator->GetModule())
            return;
        outcome.has_standard_declarations = llvm::all_of(*generator->GetModule(), [this](llvm::Function &function) {
            const clang::Decl *source =
                function.isDeclaration() ? generator->GetDeclForMangledName(function.getName()) : nullptr;
            return !source || source->isImplicit() ||
                   getCompilerInstance().getSourceManager().isInSystemHeader(source->getLocation());
        });
        outcome.module = llvm::wrap(generator->ReleaseModule().release());
    }

    llvm::LLVMContext &context;
    const scl_clang_request &request;
    llvm::unique_function<void(const clang::Token &)> overloads;
    clang::CodeGenerator *generator = nullptr;
};

class LogStream : public llvm::raw_ostream
{
  public:
    explicit LogStream(FILE *log) : raw_ostream(/*unbuffered=*/true), log(log)
    {
    }

  private:
    void write_impl(const char *text, size_t bytes) override
    {
        position += fwrite(text, 1, bytes, log);
    }

    uint64_t current_pos() const override
    {
        return position;
    }

    FILE *log;
    uint64_t position = 0;
};

} // namespace

// Embeds the objects of offloading languages, of which there are none. Clang's own definition shares a file with its
// back end, and would bring in link-time optimisation and Polly, whose static initialisers run at every start.
void clang::EmbedObject(llvm::Module *, const CodeGenOptions &, vfs::FileSystem &, DiagnosticsEngine &)
{
}

scl_clang_outcome scl_clang_compile(LLVMContextRef context, const scl_clang_request *request, FILE *log)
{
    // Each job has a new stack, and Clang would go on measuring from the first.
    clang::noteBottomOfStack(/*ForceSet=*/true);
    LogStream stream(log);

    auto invocation = std::make_shared<clang::CompilerInvocation>();
    clang::DiagnosticOptions plain;
    clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), plain,
                                         new clang::TextDiagnosticPrinter(stream, plain));
    if (!clang::CompilerInvocation::CreateFromArgs(*invocation, {request->arguments, request->argument_count},
                                                   diagnostics))
        return {};

    // As arguments, these would take a twentieth of a small build's time to parse.
    auto &macros = invocation->getPreprocessorOpts().Macros;
    auto given = std::exchange(macros, {});
    for (const char *const *name = request->macros; *name; name++)
        macros.emplace_back(*name, /*is_undefined=*/false);
    llvm::append_range(macros, given);

    clang::CompilerInstance compiler(std::move(invocation));
    auto files = llvm::makeIntrusiveRefCnt<Files>(*request);
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(new clang::TextDiagnosticPrinter(stream, compiler.getDiagnosticOpts()));
    compiler.setVerboseOutputStream(stream);
    EmitModule action(*llvm::unwrap(context), *request);
    if (!files->is_too_much() && compiler.ExecuteAction(action))
        return action.outcome;
    if (files->is_too_much())
        fprintf(log, "error: the source and its headers exceed %d MiB\n", SCL_MOST_SOURCE_MIB);
    return {};
}
