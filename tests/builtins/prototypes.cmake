# Writes the bitcode file OUTPUT, with an empty function for each prototype that Clang's opencl-c.h has for the device's
# features.

file(READ "${FEATURE_TABLE}" table)
string(REGEX MATCHALL "\nSCL_FEATURE\\([a-z0-9_]+" features "${table}")
list(TRANSFORM features REPLACE ".*\\(" "+")
list(JOIN features "," features)
set(flags -x cl -target spir64 -cl-no-stdinc -cl-std=CL3.0 -Xclang -cl-ext=-all,${features} -w)

execute_process(COMMAND "${CLANG}" ${flags} -E -P -include opencl-c.h /dev/null OUTPUT_VARIABLE text
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "(u?)intptr_t" "\\1long" text "${text}")
string(REGEX REPLACE "#pragma[^\n]*" "" text "${text}")
string(REGEX REPLACE "[ \n]+" " " text "${text}")
list(FILTER text INCLUDE REGEX "overloadable")
list(REMOVE_DUPLICATES text)
list(JOIN text " {}\n" text)
file(WRITE "${OUTPUT}.cl" "#include <opencl-c-base.h>\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n${text} {}\n")
execute_process(COMMAND "${CLANG}" ${flags} -Wno-return-type -O0 -c -emit-llvm "${OUTPUT}.cl" -o "${OUTPUT}"
                COMMAND_ERROR_IS_FATAL ANY)
