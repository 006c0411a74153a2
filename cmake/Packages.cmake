# What CPack needs to make the .deb. scripts/package runs it, and packaging/ makes the other packages.

install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" DESTINATION "${CMAKE_INSTALL_DOCDIR}")

# Installs the notices of Debian's packages, for what is linked in.
function(install_notices)
    foreach(package ${ARGN})
        install(FILES "/usr/share/doc/${package}/copyright" DESTINATION "${CMAKE_INSTALL_DOCDIR}/notices"
                RENAME ${package} COMPONENT notices EXCLUDE_FROM_ALL)
    endforeach()
endfunction()

string(REGEX MATCH "^[0-9]+" cxx_version "${CMAKE_CXX_COMPILER_VERSION}")
install_notices(llvm-22-dev libclang-22-dev libstdc++-${cxx_version}-dev libgcc-${cxx_version}-dev spirv-tools spirv-headers
                libxxhash-dev opencl-c-headers valgrind)
# Debian's notices refer to these for the full texts.
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3
        DESTINATION "${CMAKE_INSTALL_DOCDIR}/notices" COMPONENT notices EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The softcl project")
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_VERBATIM_VARIABLES ON)
foreach(component Unspecified notices registration)
    list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR}" softcl ${component} /)
endforeach()
# The .icd file must name the library where it will be, not where it is packed.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The driver opens SLEEF when a kernel needs it, and a loader opens the driver.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsleef3, ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It compiles OpenCL C and SPIR-V to SIMD code, and runs it on every core.")

include(CPack)
