# Compiles the built-in functions to small bitcode modules, the shards, and embeds them in softcl_builtins.

set(flags -x cl -cl-std=CL3.0 -target spir64 -cl-no-stdinc -I "${PROJECT_SOURCE_DIR}" -Wall -Wextra -Wno-c23-extensions
          "$<$<BOOL:${SOFTCL_WERROR}>:-Werror>" -O2 -Xclang -disable-llvm-passes -ffp-contract=off -fno-strict-aliasing
          -cl-fp32-correctly-rounded-divide-sqrt -fno-convergent-functions -fno-builtin -fno-ident
          -Xclang -no-enable-noundef-analysis)

# Every choice that is not marked as rare becomes a select. Nothing here makes tables, vectors or wider integers.
set(tidy "sroa,early-cse,simplifycfg")
set(passes "always-inline,globaldce,function(lower-expect,${tidy},loop(loop-rotate,loop-unroll-full),${tidy}"
           "instcombine<no-verify-fixpoint>,${tidy},adce),function-attrs,globaldce")
list(JOIN passes "," passes)
set(select_budget 64)

# LLVM has no code generator for spir64, and opt warns of that unless it is told that the target is unknown.
#
# Makes a shard of the file for each variant, or one if there is none. The source sees its variant as SCL_VARIANT.
function(add_shards file)
    set(variants ${ARGN})
    if(NOT variants)
        set(variants all)
    endif()
    foreach(variant ${variants})
        string(MAKE_C_IDENTIFIER "${file}_${variant}" name)
        add_custom_command(OUTPUT ${name}.bc BYPRODUCTS ${name}.raw DEPENDS ${file}.cl DEPFILE ${name}.d
            COMMAND "${LLVM_BIN}/clang" ${flags} -DSCL_VARIANT=${variant} -MD -MF ${name}.d -MT ${name}.bc
                    -c -emit-llvm "${CMAKE_CURRENT_SOURCE_DIR}/${file}.cl" -o ${name}.raw
            COMMAND "${LLVM_BIN}/opt" -mtriple=unknown -passes=${passes}
                    -two-entry-phi-node-folding-threshold=${select_budget}
                    -phi-node-folding-threshold=${select_budget} ${name}.raw -o ${name}.bc
            COMMAND_EXPAND_LISTS VERBATIM)
        list(APPEND shards ${name}.bc)
    endforeach()
    set(shards ${shards} PARENT_SCOPE)
endfunction()

set(integers char uchar short ushort int uint long ulong)
set(reals half float double)

add_shards(work_item)
add_shards(address_space)
add_shards(synchronization)
add_shards(integer ${integers})
add_shards(bit_field ${integers})
add_shards(dot_product)
add_shards(clock)
add_shards(bfloat16)
add_shards(common ${reals})
add_shards(geometric ${reals})
add_shards(math/exact ${reals})
foreach(file exponent exponential logarithm power trigonometry inverse_trigonometry special)
    add_shards(math/${file} float double)
endforeach()
add_shards(math/native float)
add_shards(math/half)
add_shards(relational ${integers} ${reals})
add_shards(async_copy ${integers} ${reals})
add_shards(pipe)
add_shards(enqueue)
add_shards(async_copy_lines)
add_shards(atomic int uint long ulong ${reals})
add_shards(sub_group)
add_shards(sub_group_collective ${integers} ${reals})
add_shards(intel_sub_group ${integers} ${reals})
add_shards(work_group int uint long ulong ${reals})

# Branches on a format or a sampler are uniform, so they are better left as branches.
set(select_budget 4)
add_shards(image/image image1d image1d_buffer image1d_array image2d image2d_depth image2d_array image2d_array_depth
           image3d)

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
set(tables "${PROJECT_SOURCE_DIR}/abi/primitives.def" "${PROJECT_SOURCE_DIR}/abi/host.def")
add_custom_command(OUTPUT index.c declarations.h DEPENDS ${shards} ${tables} index.py
    COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/index.py" --disassembler "${LLVM_BIN}/llvm-dis"
            --tables ${tables} --shards ${shards} --output index.c --declarations declarations.h
    VERBATIM)
add_library(softcl_builtins STATIC index.c)
