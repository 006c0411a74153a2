# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# What is linked, and so must be for the machine that the driver is built for.
library_packages=(
    llvm-22-dev libclang-22-dev libzstd-dev zlib1g-dev spirv-headers spirv-tools opencl-c-headers ocl-icd-opencl-dev
    libhwloc-dev libsleef-dev libxxhash-dev libjansson-dev libminizip-dev libpng-dev libcmocka-dev valgrind
)
build_packages=(g++ cmake ninja-build pkg-config clang-22 lld-22 llvm-22-tools python3 "${library_packages[@]}")

# Installs those of the named Debian packages that are missing, after saying which they are.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get. The build needs what Debian calls: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}"
}

# Builds the driver and its tests in build/NAME under Clang's SANITIZERS. More arguments go to CMake.
# usage: build_sanitized NAME SANITIZERS [CMAKE_OPTION...]
build_sanitized() {
    install_packages libclang-rt-22-dev
    cmake -B "build/$1" -G Ninja -DCMAKE_C_COMPILER=clang-22 "-DSOFTCL_SANITIZE=$2" "${@:3}" >/dev/null
    cmake --build "build/$1" --parallel "$(nproc)"
}

# Configures build/, unless that has been done by hand or before, and builds the named targets or else everything.
build() {
    install_packages "${build_packages[@]}"
    [[ -e build/build.ninja || -e build/Makefile ]] || cmake -B build -G Ninja
    cmake --build build --parallel "$(nproc)" ${1:+--target} "$@"
}
