/* Clang's front end, from source in memory to a module. */
#include "compiler/bridge/clang.h"

#include "compiler/bridge/source_limits.h"
#include "compiler/limits.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Stack.h>
#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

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
        report(found ? SCL_CLANG_PRESENT : SCL_CLANG_ABSENT, path);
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
        report(SCL_CLANG_READ, path, bytes);
        return std::make_unique<ReadFile>(vfs::Status::copyWithNewSize(*found, bytes.size()), std::move(*text));
    }

  private:
    bool is_in_memory(llvm::StringRef path)
    {
        return path.starts_with(SCL_CLANG_FOLDER) || (path.starts_with("/") && memory.exists(path));
    }

    void report(scl_clang_lookup lookup, const llvm::Twine &path, llvm::StringRef text = {})
    {
        std::string name = path.str();
        const scl_clang_file file = {name.c_str(), text.data(), text.size()};
        request.observe(request.observer, lookup, &file);
    }

    const scl_clang_request &request;
    vfs::InMemoryFileSystem memory;
    uint64_t total_bytes = 0;
};

// C99 lets a compiler drop the body of a plain `inline` function, which Clang does if no call will be inlined.
class InlineBodyKeeper : public clang::ASTConsumer
{
    bool HandleTopLevelDecl(clang::DeclGroupRef group) override
    {
        for (clang::Decl *declaration : group) {
            auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
            if (!function || !function->doesThisDeclarationHaveABody() ||
                !(function->hasAttr<clang::NoInlineAttr>() || function->hasAttr<clang::DeviceKernelAttr>()))
                continue;
            clang::ASTContext &context = function->getASTContext();
            if (context.GetGVALinkageForFunction(function) == clang::GVA_AvailableExternally) {
                function->addAttr(clang::GNUInlineAttr::CreateImplicit(context));
                function->addAttr(clang::WeakAttr::CreateImplicit(context));
            }
        }
        return true;
    }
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

// Clang's own EmitLLVMOnlyAction would link in, and set up, a whole back end.
class EmitModule : public clang::ASTFrontendAction
{
  public:
    EmitModule(llvm::LLVMContext &context, const scl_clang_request &request) : context(context), request(request)
    {
    }

    std::unique_ptr<llvm::Module> module;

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
        scl_source_limits_enforce(compiler, [&preprocessor, doubles, this](const clang::Token &token) {
            refuse_missing_word(preprocessor, token, request.missing_words);
            if (doubles)
                doubles->see(preprocessor, token);
        });

        std::unique_ptr<clang::CodeGenerator> owned = clang::CreateLLVMCodeGen(compiler, request.shown_name, context);
        generator = owned.get();
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<InlineBodyKeeper>());
        consumers.push_back(std::move(owned));
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }

    void EndSourceFileAction() override
    {
        module = generator->ReleaseModule();
    }

    llvm::LLVMContext &context;
    const scl_clang_request &request;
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

LLVMModuleRef scl_clang_compile(LLVMContextRef context, const scl_clang_request *request, FILE *log)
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
        return nullptr;

    clang::CompilerInstance compiler(std::move(invocation));
    auto files = llvm::makeIntrusiveRefCnt<Files>(*request);
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(new clang::TextDiagnosticPrinter(stream, compiler.getDiagnosticOpts()));
    compiler.setVerboseOutputStream(stream);
    EmitModule action(*llvm::unwrap(context), *request);
    if (!files->is_too_much() && compiler.ExecuteAction(action))
        return llvm::wrap(action.module.release());
    if (files->is_too_much())
        fprintf(log, "error: the source and its headers exceed %d MiB\n", SCL_MOST_SOURCE_MIB);
    return nullptr;
}
