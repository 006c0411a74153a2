# The conda package, for rattler-build. scripts/package gives it the files that the tarball has, in TREE. They bring
# their own libraries under private names, so the package pins nothing in the environment.
package:
  name: softcl
  version: ${{ env.get("VERSION") }}

source:
  path: ${{ env.get("TREE") }}
  use_gitignore: false

build:
  number: 0
  script:
    - cp -R bin lib share "$PREFIX"
    - mkdir -p "$PREFIX/etc/OpenCL/vendors"
    - echo "$PREFIX/lib/libsoftcl.so" >"$PREFIX/etc/OpenCL/vendors/softcl.icd"
  dynamic_linking:
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.28
    - ocl-icd

tests:
  - script:
      - SOFTCL_CACHE=off softcl run -- softcl doctor

about:
  summary: An OpenCL driver for CPUs
  description: It compiles OpenCL C and SPIR-V to SIMD code, and runs it on every core.
  license_file: share/doc/softcl/notices/
