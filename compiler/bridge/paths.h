/* Takes the paths of the machine that compiled a module out of it. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Puts each file that the metadata names straight into `folder`. Returns whether that changed the module. */
bool scl_paths_hide(LLVMModuleRef module, const char *folder);

#ifdef __cplusplus
}
#endif
