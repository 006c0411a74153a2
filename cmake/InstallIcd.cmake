# Writes softcl.icd. It runs at install time, when the prefix is known, with library_folder and scratch_folder set.

get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
cmake_path(ABSOLUTE_PATH library_folder BASE_DIRECTORY "${prefix}")

if(prefix MATCHES "^/(usr|usr/local)?$")
    set(vendors /etc/OpenCL/vendors)
else()
    set(vendors "${prefix}/etc/OpenCL/vendors")
endif()

file(WRITE "${scratch_folder}/softcl.icd" "${library_folder}/libsoftcl.so\n")
# file(INSTALL) would keep an older file whose time is within a second of this one.
file(REMOVE "$ENV{DESTDIR}${vendors}/softcl.icd")
file(INSTALL "${scratch_folder}/softcl.icd" DESTINATION "${vendors}")

if(NOT vendors STREQUAL /etc/OpenCL/vendors)
    message(STATUS "To use this installation: export OCL_ICD_VENDORS=${vendors}")
endif()
