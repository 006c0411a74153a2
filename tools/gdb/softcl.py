"""Teaches gdb about kernels. The build puts this beside libsoftcl-debug.so, under the name that gdb looks for."""

import os
import sys

# gdb reads this again for each run of the program.
if "softcl_gdb" not in sys.modules:
    sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
    wrote_bytecode, sys.dont_write_bytecode = not sys.dont_write_bytecode, True
    try:
        from softcl_gdb import install
    finally:
        del sys.path[0]
        sys.dont_write_bytecode = not wrote_bytecode
    install()
