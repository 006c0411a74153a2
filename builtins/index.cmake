# Writes index.c, which defines what index.h declares, from the bitcode files SHARDS in the current folder.

set(number 0)
foreach(shard ${SHARDS})
    execute_process(COMMAND "${NM}" --defined-only --extern-only --just-symbol-name ${shard}
                    OUTPUT_VARIABLE names OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\n" ";" names "${names}")
    list(TRANSFORM names APPEND " ${number}")
    list(APPEND overloads ${names})
    file(SIZE ${shard} bytes)
    file(SHA256 ${shard} digest)
    string(APPEND blobs "/* The digest tells compiler caches of a change: ${digest} */\n"
           "__asm__(\".pushsection .rodata; .balign 4; shard_${number}:; \"\n"
           "        \".incbin \\\"${CMAKE_CURRENT_BINARY_DIR}/${shard}\\\"; .popsection\");\n"
           "extern const char shard_${number}[] __attribute__((visibility(\"hidden\")));\n")
    string(APPEND shard_rows "    {shard_${number}, ${bytes}},\n")
    math(EXPR number "${number} + 1")
endforeach()

list(SORT overloads)
set(offset 0)
foreach(overload ${overloads})
    string(REPLACE " " ";" overload "${overload}")
    list(POP_FRONT overload name shard)
    string(APPEND name_rows "    \"${name}\\0\"\n")
    string(APPEND overload_rows "    {${offset}, ${shard}},\n")
    string(LENGTH "${name}" length)
    math(EXPR offset "${offset} + ${length} + 1")
endforeach()
list(LENGTH overloads count)

file(WRITE index.c "#include \"builtins/index.h\"\n${blobs}"
     "const struct scl_shard scl_shards[] = {\n${shard_rows}};\n"
     "const uint32_t scl_shard_count = ${number};\n"
     "const char scl_overload_names[] =\n${name_rows};\n"
     "const struct scl_overload scl_overloads[] = {\n${overload_rows}};\n"
     "const uint32_t scl_overload_count = ${count};\n")
