/* Switching stacks under the System V ABI. runtime/arch/arch.h has the contracts. */

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text

function scl_arch_call_on_stack
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdi, %rsp
    mov %rdx, %rdi
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    ret
end scl_arch_call_on_stack

/* A suspended context is a stack pointer. From there up lie r15, r14, r13, r12, rbx, rbp and where to go on. */
function scl_arch_switch_context
    .irp register, rbp, rbx, r12, r13, r14, r15
    push %\register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %\register, 0
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .globl scl_arch_resume
    .hidden scl_arch_resume
scl_arch_resume:
    .irp register, r15, r14, r13, r12, rbx, rbp
    pop %\register
    .cfi_adjust_cfa_offset -8
    .cfi_restore %\register
    .endr
    ret
end scl_arch_switch_context

function scl_arch_call_with_exit
    .irp register, rbp, rbx, r12, r13, r14, r15
    push %\register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %\register, 0
    .endr
    mov %rsp, (%rcx)
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    lea -8(%rsp), %rax
    test %rdi, %rdi
    cmovz %rax, %rdi
    mov %rdi, %rsp
    mov %rdx, %rdi
    call *%rsi
    mov %rbp, %rsp
    jmp scl_arch_resume
end scl_arch_call_with_exit

function scl_arch_make_context
    lea -56(%rdi), %rax
    mov %rsi, 24(%rax)
    mov %rdx, 32(%rax)
    movq $0, 40(%rax)
    lea begin_context(%rip), %rcx
    mov %rcx, 48(%rax)
    ret
end scl_arch_make_context

/* An unwinder looks one byte before a return address, and must find there that the stack ends. */
    .cfi_startproc
    .cfi_undefined %rip
    nop
begin_context:
    mov %rbx, %rdi
    call *%r12
    ud2
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
