# What CPack needs to make the .deb and the tarball. scripts/package runs it.

# Installs the notices of Debian's packages, for what is linked in or brought along.
function(install_notices component)
    foreach(package ${ARGN})
        install(FILES "/usr/share/doc/${package}/copyright" DESTINATION "${CMAKE_INSTALL_DOCDIR}/notices"
                RENAME ${package} COMPONENT ${component} EXCLUDE_FROM_ALL)
    endforeach()
endfunction()

string(REGEX MATCH "^[0-9]+" cxx_version "${CMAKE_CXX_COMPILER_VERSION}")
install_notices(notices llvm-22-dev libclang-22-dev libstdc++-${cxx_version}-dev libgcc-${cxx_version}-dev spirv-tools spirv-headers
                libxxhash-dev opencl-c-headers valgrind)
# Debian's notices refer to these for the full texts.
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3
        DESTINATION "${CMAKE_INSTALL_DOCDIR}/notices" COMPONENT notices EXCLUDE_FROM_ALL)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" DESTINATION "${CMAKE_INSTALL_DOCDIR}")

install_notices(bundle libsleef3 libhwloc15 libjansson4 libminizip1)
foreach(name libsleef.so.3 libhwloc.so.15 libjansson.so.4 libminizip.so.1)
    file(REAL_PATH "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/${name}" library)
    install(FILES "${library}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/${SOFTCL_BUNDLE_FOLDER}" RENAME ${name}
            COMPONENT bundle EXCLUDE_FROM_ALL)
endforeach()

set(CPACK_GENERATOR DEB TXZ)
set(CPACK_PACKAGE_FILE_NAME "softcl-${PROJECT_VERSION}-linux-${SOFTCL_ARCH}")
set(CPACK_PACKAGE_CONTACT "The softcl project")
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/PackageKinds.cmake")
set(CPACK_SOFTCL_BINARY_DIR "${PROJECT_BINARY_DIR}")
set(CPACK_SOFTCL_PACKS_RELOCATIONS "${SOFTCL_PACK_RELOCATIONS}")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The driver opens SLEEF when a kernel needs it, and a loader opens the driver.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsleef3, ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It compiles OpenCL C and SPIR-V to SIMD code, and runs it on every core.")

include(CPack)
