#!/bin/sh
# An installation works from its own prefix, a packaged one registers in /etc, and only the ICD's symbols are exported.
# Usage: install.sh CMAKE BUILD_FOLDER OPENCL_PROGRAM
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/a prefix"

"$1" --install "$2" --prefix "$prefix" | grep -F "OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors"
library=$(cat "$prefix/etc/OpenCL/vendors/softcl.icd")
test "$library" = "$(find "$prefix" -name libsoftcl.so)"
OCL_ICD_VENDORS="$prefix/etc/OpenCL/vendors" SOFTCL_CACHE=off "$3"

exported=$(nm -D --defined-only --format=just-symbols "$library" | sort | tr '\n' ' ')
test "$exported" = "clGetExtensionFunctionAddress clGetPlatformInfo clIcdGetPlatformIDsKHR "

DESTDIR="$scratch/staged" "$1" --install "$2" --prefix /usr/local
test -f "$scratch/staged$(cat "$scratch/staged/etc/OpenCL/vendors/softcl.icd")"
