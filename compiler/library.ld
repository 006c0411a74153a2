/* Additions to the linker's usual layout of libsoftcl-compiler.so. */
SECTIONS {
    /* Some of LLVM's archives carry debug information. It is a fifth of the file, and Valgrind 3.19 gives up on it. */
    /DISCARD/ : { *libLLVM*.a:*(.debug_*) *libclang*.a:*(.debug_*) }
} INSERT AFTER .text;
