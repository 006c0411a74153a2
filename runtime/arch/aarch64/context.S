/* Switching stacks under the AArch64 procedure call standard. runtime/arch/arch.h has the contracts. */

.macro function name
    .globl \name
    .hidden \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

/* A suspended context is a stack pointer. From there up lie d8 to d15, x19 to x29, and where to go on. */
#define CONTEXT_BYTES 160

.macro each_pair action
    \action d8, d9, 0
    \action d10, d11, 16
    \action d12, d13, 32
    \action d14, d15, 48
    \action x19, x20, 64
    \action x21, x22, 80
    \action x23, x24, 96
    \action x25, x26, 112
    \action x27, x28, 128
    \action x29, x30, 144
.endm

.macro save first, second, offset
    stp \first, \second, [sp, \offset]
    .cfi_rel_offset \first, \offset
    .cfi_rel_offset \second, \offset + 8
.endm

.macro restore first, second, offset
    ldp \first, \second, [sp, \offset]
    .cfi_restore \first
    .cfi_restore \second
.endm

/* Leaves the context in x9, and at the address in `where`. */
.macro suspend where
    sub sp, sp, CONTEXT_BYTES
    .cfi_adjust_cfa_offset CONTEXT_BYTES
    each_pair save
    mov x9, sp
    str x9, [\where]
.endm

    .text

function scl_arch_call_on_stack
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    mov sp, x0
    mov x0, x2
    blr x1
    mov sp, x29
    ldp x29, x30, [sp], 16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
end scl_arch_call_on_stack

function scl_arch_switch_context
    suspend x0
    mov sp, x1
    .globl scl_arch_resume
    .hidden scl_arch_resume
scl_arch_resume:
    each_pair restore
    add sp, sp, CONTEXT_BYTES
    .cfi_adjust_cfa_offset -CONTEXT_BYTES
    ret
end scl_arch_switch_context

function scl_arch_call_with_exit
    suspend x3
    mov x19, x9
    .cfi_def_cfa_register x19
    add x29, x9, CONTEXT_BYTES - 16
    cmp x0, 0
    csel x0, x9, x0, eq
    mov sp, x0
    mov x0, x2
    blr x1
    mov sp, x19
    b scl_arch_resume
end scl_arch_call_with_exit

function scl_arch_make_context
    sub x0, x0, CONTEXT_BYTES
    stp x1, x2, [x0, 64]
    adr x9, begin_context
    stp xzr, x9, [x0, 144]
    ret
end scl_arch_make_context

/* An unwinder looks just before a return address, and must find there that the stack ends. */
    .cfi_startproc
    .cfi_undefined x30
    nop
begin_context:
    mov x0, x20
    blr x19
    udf 0
    .cfi_endproc

    .section .note.GNU-stack, "", %progbits
