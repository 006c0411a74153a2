cmake_minimum_required(VERSION 3.25)
project(softcl VERSION 0.1.0 DESCRIPTION "An OpenCL driver for CPUs" LANGUAGES C CXX ASM)

option(SOFTCL_WERROR "Treat compiler warnings as errors" OFF)
option(SOFTCL_SHARED_LLVM "Link the shared Clang and LLVM libraries: slower to start, and visible to the process" OFF)
option(SOFTCL_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(Toolchain)
include(FindClangLLVM)

if(SOFTCL_TESTS)
    enable_testing()
endif()

foreach(folder builtins compiler runtime icd tools examples tests)
    if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt")
        add_subdirectory(${folder})
    endif()
endforeach()
