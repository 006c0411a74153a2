# The runtime's objects, which become part of libsoftcl.so. Tests can link them too.

softcl_require(HWLOC hwloc libhwloc-dev)
softcl_require(VALGRIND valgrind valgrind) # Its headers only.

# GCC brings libbacktrace along, as an archive. Its folder has GCC's own headers too, so the one that is needed is copied.
if(NOT SOFTCL_BACKTRACE_LIBRARY)
    set(SOFTCL_BACKTRACE_LIBRARY backtrace)
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=include/backtrace.h
                    OUTPUT_VARIABLE backtrace_header OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(NOT EXISTS "${backtrace_header}")
        message(FATAL_ERROR "softcl needs libbacktrace: install the package g++")
    endif()
    configure_file("${backtrace_header}" include/backtrace.h COPYONLY)
endif()

softcl_sources(sources)
list(FILTER sources EXCLUDE REGEX "/debugger/")
add_library(softcl_runtime OBJECT ${sources})
# The screen's loops over lanes need the vectoriser, which GCC hardly uses at -O2.
set_source_files_properties(check/screen/ledger.c check/screen/touch.c PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
set_source_files_properties(loader/imports.c PROPERTIES COMPILE_DEFINITIONS
                                                        "SOFTCL_BUNDLE_PREFIX=\"${SOFTCL_BUNDLE_PREFIX}\"")
target_link_libraries(softcl_runtime PUBLIC PkgConfig::HWLOC Threads::Threads ${SOFTCL_BACKTRACE_LIBRARY} m ${CMAKE_DL_LIBS})
target_include_directories(softcl_runtime SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")

add_library(softcl_debug MODULE diagnose/debugger/interface.c)
set_target_properties(softcl_debug PROPERTIES OUTPUT_NAME softcl-debug)
target_link_options(softcl_debug PRIVATE LINKER:-Bsymbolic)
install(TARGETS softcl_debug LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
