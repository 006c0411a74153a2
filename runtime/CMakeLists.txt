# The runtime's objects, which become part of libsoftcl.so. Tests can link them too.

softcl_require(HWLOC hwloc libhwloc-dev)
softcl_require(VALGRIND valgrind valgrind) # Its headers only.

softcl_sources(sources)
list(FILTER sources EXCLUDE REGEX "/debugger/")
add_library(softcl_runtime OBJECT ${sources})
target_link_libraries(softcl_runtime PUBLIC PkgConfig::HWLOC Threads::Threads m ${CMAKE_DL_LIBS})
# The screen's loops over lanes need the vectoriser, which GCC hardly uses at -O2.
set_source_files_properties(check/screen/ledger.c check/screen/touch.c PROPERTIES COMPILE_OPTIONS -ftree-vectorize)

add_library(softcl_debug MODULE diagnose/debugger/interface.c)
set_target_properties(softcl_debug PROPERTIES OUTPUT_NAME softcl-debug)
target_link_options(softcl_debug PRIVATE LINKER:-Bsymbolic)
install(TARGETS softcl_debug LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
