# Finds Clang and LLVM 22, and makes the target softcl_llvm, which carries their headers and libraries.
# Sets LLVM_BIN (their programs) and CLANG_RESOURCE_DIR (Clang's own headers are in its include/).

find_program(LLVM_CONFIG NAMES llvm-config-22)
if(NOT LLVM_CONFIG)
    message(FATAL_ERROR "softcl needs LLVM 22: install the package llvm-22-dev, or set LLVM_CONFIG. "
                        "With micromamba on the path, scripts/demo takes it from conda-forge.")
endif()

function(ask_llvm_config variable)
    execute_process(COMMAND "${LLVM_CONFIG}" ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(answer UNIX_COMMAND "${answer}")
    set(${variable} ${answer} PARENT_SCOPE)
endfunction()

ask_llvm_config(LLVM_BIN --bindir)
ask_llvm_config(LLVM_LIB --libdir)
ask_llvm_config(LLVM_INCLUDE --includedir)
# In a cross-build the programs are this machine's, and the libraries are at the same place in the sysroot.
string(PREPEND LLVM_LIB "${CMAKE_SYSROOT}")
string(PREPEND LLVM_INCLUDE "${CMAKE_SYSROOT}")
set(CLANG_RESOURCE_DIR "${LLVM_LIB}/clang/22")

foreach(need "${LLVM_BIN}/clang=clang-22" "${LLVM_BIN}/ld.lld=lld-22"
             "${LLVM_INCLUDE}/clang/Basic/Version.h=libclang-22-dev")
    string(REPLACE "=" ";" need "${need}")
    list(POP_FRONT need path package)
    if(NOT EXISTS "${path}")
        message(FATAL_ERROR "softcl needs ${path}: install the package ${package}")
    endif()
endforeach()

add_library(softcl_llvm INTERFACE)
target_include_directories(softcl_llvm SYSTEM INTERFACE "${LLVM_INCLUDE}")
target_link_directories(softcl_llvm INTERFACE "${LLVM_LIB}")
target_link_options(softcl_llvm INTERFACE "-B${LLVM_BIN}" -fuse-ld=lld LINKER:--gc-sections)

if(SOFTCL_SHARED_LLVM)
    target_link_libraries(softcl_llvm INTERFACE clang-cpp LLVM)
else()
    # lld finds a symbol in any archive, whatever their order, and takes only what is used.
    file(GLOB archives "${LLVM_LIB}/libclang[A-Z]*.a" "${LLVM_LIB}/libLLVM*.a")
    list(FILTER archives EXCLUDE REGEX "/libclangTidy[^/]*$")
    softcl_require(ZSTD libzstd libzstd-dev)
    softcl_require(ZLIB zlib zlib1g-dev)
    target_link_libraries(softcl_llvm INTERFACE ${archives} PkgConfig::ZSTD PkgConfig::ZLIB Threads::Threads m)
    target_link_options(softcl_llvm INTERFACE -static-libstdc++ -static-libgcc)
endif()
