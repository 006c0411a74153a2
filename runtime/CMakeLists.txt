# The runtime's objects, which become part of libsoftcl.so. Tests can link them too.

softcl_require(HWLOC hwloc libhwloc-dev)

softcl_sources(sources)
add_library(softcl_runtime OBJECT ${sources})
target_link_libraries(softcl_runtime PUBLIC PkgConfig::HWLOC Threads::Threads m ${CMAKE_DL_LIBS})
