/* LLVM's demangler, which has no C API. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Returns a string for `free`, or NULL unless `name` is a mangled name of C++. */
char *scl_demangle(const char *name);

#ifdef __cplusplus
}
#endif
