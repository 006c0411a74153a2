find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_test(NAME cache COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_cache.py" -v)
set_tests_properties(cache PROPERTIES TIMEOUT 300 ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors")
