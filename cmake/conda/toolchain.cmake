# The toolchain for building with conda-forge's compilers and libraries, which the scripts install in build/toolchain.
# What it builds runs on glibc 2.28.

get_filename_component(SOFTCL_CONDA "${CMAKE_CURRENT_LIST_DIR}/../../build/toolchain" ABSOLUTE)

set(CMAKE_C_COMPILER "${SOFTCL_CONDA}/bin/gcc")
set(CMAKE_CXX_COMPILER "${SOFTCL_CONDA}/bin/g++")
set(CMAKE_ASM_COMPILER "${SOFTCL_CONDA}/bin/gcc")
set(CMAKE_PREFIX_PATH "${SOFTCL_CONDA}")
set(Python3_ROOT_DIR "${SOFTCL_CONDA}")
set(LLVM_CONFIG "${SOFTCL_CONDA}/bin/llvm-config" CACHE FILEPATH "")
set(FILECHECK "${SOFTCL_CONDA}/libexec/llvm/FileCheck" CACHE FILEPATH "")

# The first folder adds to glibc 2.28 what the code uses of later releases, so the code needs no conditions.
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/include" "${SOFTCL_CONDA}/include")
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES "${SOFTCL_CONDA}/include")
foreach(kind EXE MODULE SHARED)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT "-L\"${SOFTCL_CONDA}/lib\" -Wl,-rpath,\"${SOFTCL_CONDA}/lib\"")
endforeach()
# These became part of libc in glibc 2.34.
foreach(language C CXX)
    set(CMAKE_${language}_STANDARD_LIBRARIES_INIT "-lpthread -ldl -lrt")
endforeach()

set(SOFTCL_BACKTRACE_LIBRARY stdc++exp)
