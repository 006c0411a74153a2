softcl_require(OPENCL OpenCL ocl-icd-opencl-dev)
softcl_require(PNG libpng libpng-dev)

add_executable(mandelbrot mandelbrot.c)
target_link_libraries(mandelbrot PRIVATE PkgConfig::OPENCL PkgConfig::PNG m)
target_compile_definitions(mandelbrot PRIVATE "EXAMPLES_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
target_compile_options(mandelbrot PRIVATE -ffp-contract=off)

if(SOFTCL_TESTS)
    add_test(NAME examples/mandelbrot COMMAND softcl_command run -- $<TARGET_FILE:mandelbrot> mandelbrot.png)
    set_tests_properties(examples/mandelbrot PROPERTIES TIMEOUT 300 ENVIRONMENT SOFTCL_CACHE=off)
endif()

pkg_check_modules(MPI QUIET IMPORTED_TARGET ompi-c)
if(MPI_FOUND)
    add_executable(halo halo.c)
    target_link_libraries(halo PRIVATE PkgConfig::OPENCL PkgConfig::MPI)
endif()
