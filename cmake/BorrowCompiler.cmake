# Stands in for builtins/ and compiler/ with what has been built in SOFTCL_COMPILER_FROM.

foreach(name libsoftcl-compiler.so softcl-compiler)
    file(CREATE_LINK "${SOFTCL_COMPILER_FROM}/${name}" "${PROJECT_BINARY_DIR}/${name}" SYMBOLIC)
endforeach()

softcl_require(SPIRV_TOOLS SPIRV-Tools spirv-tools)
add_library(softcl_compiler_parts INTERFACE)
target_link_libraries(softcl_compiler_parts INTERFACE "${SOFTCL_COMPILER_FROM}/compiler/libsoftcl_compiler_parts.a"
                      "${SOFTCL_COMPILER_FROM}/builtins/libsoftcl_builtins.a" softcl_llvm PkgConfig::SPIRV_TOOLS)
