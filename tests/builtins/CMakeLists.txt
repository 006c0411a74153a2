# The tests of the built-in functions that are programs. Those written as data are in ../kernels/builtins/.

set(feature_table "${PROJECT_SOURCE_DIR}/runtime/device/features.def")
add_custom_command(OUTPUT prototypes.bc BYPRODUCTS prototypes.bc.cl DEPENDS prototypes.cmake "${feature_table}"
    COMMAND "${CMAKE_COMMAND}" "-DCLANG=${LLVM_BIN}/clang" "-DFEATURE_TABLE=${feature_table}" -DOUTPUT=prototypes.bc
            -P "${CMAKE_CURRENT_SOURCE_DIR}/prototypes.cmake"
    VERBATIM)
add_executable(builtins_overloads overloads.c prototypes.bc)
target_link_libraries(builtins_overloads PRIVATE softcl_compiler_parts)
add_test(NAME builtins/overloads COMMAND builtins_overloads prototypes.bc)

softcl_require(OPENCL OpenCL ocl-icd-opencl-dev)
add_executable(builtins_accuracy accuracy.c functions.c)
target_link_libraries(builtins_accuracy PRIVATE PkgConfig::OPENCL m)

function(add_accuracy_test name engine labels)
    add_test(NAME builtins/accuracy/${name}/${engine} COMMAND builtins_accuracy ${name})
    set_tests_properties(builtins/accuracy/${name}/${engine} PROPERTIES LABELS "${engine};${labels}" TIMEOUT 7200
        ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off;SOFTCL_ENGINE=${engine}")
endfunction()

foreach(type half float double)
    add_accuracy_test(${type} scalar builtins)
    add_accuracy_test(${type} vector builtins)
endforeach()
add_accuracy_test(exhaustive vector full)
