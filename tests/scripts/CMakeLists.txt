find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_test(NAME scripts/includes COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_includes.py" -v)
set_tests_properties(scripts/includes PROPERTIES LABELS scripts TIMEOUT 60)
