find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_test(NAME benchmarks/applications COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_applications.py" -v)
set_tests_properties(benchmarks/applications PROPERTIES LABELS scripts TIMEOUT 120)
