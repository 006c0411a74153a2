# Without Open MPI the example is not built, and this fails. scripts/test --full installs it.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_test(NAME mpi COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_halo.py" -v)
set_tests_properties(mpi PROPERTIES LABELS full TIMEOUT 300 ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors")
