/* Rewrites the paths in a module's metadata, which the C API cannot change. */
#include "compiler/bridge/paths.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace
{

using Nodes = SetVector<MDNode *>;

template <typename Owner> void add_attachments(Nodes &nodes, const Owner &owner)
{
    SmallVector<std::pair<unsigned, MDNode *>> attachments;
    owner.getAllMetadata(attachments);
    nodes.insert_range(make_second_range(attachments));
}

Nodes nodes_of(Module &module)
{
    Nodes nodes;
    for (NamedMDNode &list : module.named_metadata())
        nodes.insert_range(list.operands());
    for (const GlobalObject &global : module.global_objects())
        add_attachments(nodes, global);
    for (Function &function : module)
        for (Instruction &instruction : instructions(function)) {
            add_attachments(nodes, instruction);
            for (DbgRecord &record : instruction.getDbgRecordRange()) {
                nodes.insert(record.getDebugLoc().getAsMDNode());
                if (auto *variable = dyn_cast<DbgVariableRecord>(&record))
                    nodes.insert(variable->getRawVariable());
                else
                    nodes.insert(cast<DbgLabelRecord>(record).getRawLabel());
            }
        }
    for (size_t i = 0; i < nodes.size(); i++)
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): LLVM keeps a node's operands in front of it.
        for (const MDOperand &operand : nodes[i]->operands())
            if (auto *node = dyn_cast_or_null<MDNode>(operand.get()))
                nodes.insert(node);
    return nodes;
}

// Clang calls a type without a name after its place, as in "(lambda at /home/me/blur.cl:3:9)".
std::string without_folders(StringRef name)
{
    std::string shortened;
    for (size_t at; (at = name.find(" at ")) != StringRef::npos;) {
        shortened += name.take_front(at + strlen(" at "));
        name = name.drop_front(at + strlen(" at "));
        name = name.drop_front(name.take_front(name.find(':')).rfind('/') + 1);
    }
    return shortened + name.str();
}

} // namespace

bool scl_paths_hide(LLVMModuleRef handle, const char *folder)
{
    enum { FILE_NAME, FILE_DIRECTORY };
    Module &module = *unwrap(handle);
    std::string own_name = sys::path::filename(module.getSourceFileName()).str();
    bool changed = own_name != module.getSourceFileName();
    module.setSourceFileName(own_name);

    for (MDNode *node : nodes_of(module))
        for (unsigned i = 0; i < node->getNumOperands(); i++) {
            auto *text = dyn_cast_or_null<MDString>(node->getOperand(i).get());
            if (!text)
                continue;
            std::string hidden = without_folders(text->getString());
            if (isa<DIFile>(node) && i == FILE_NAME)
                hidden = folder + ("/" + sys::path::filename(text->getString()).str());
            else if (isa<DIFile>(node) && i == FILE_DIRECTORY)
                hidden = ".";
            if (hidden == text->getString())
                continue;
            node->replaceOperandWith(i, MDString::get(module.getContext(), hidden));
            changed = true;
        }
    return changed;
}
