# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# What is linked, and so must be for the machine that the driver is built for.
library_packages=(
    llvm-22-dev libclang-22-dev libzstd-dev zlib1g-dev spirv-headers spirv-tools opencl-c-headers ocl-icd-opencl-dev
    libhwloc-dev libsleef-dev libxxhash-dev libjansson-dev libminizip-dev libpng-dev libcmocka-dev valgrind
)
build_packages=(g++ cmake ninja-build pkg-config clang-22 lld-22 llvm-22-tools python3 "${library_packages[@]}")

# The same from conda-forge, with the tools of the tests and the packages. hwloc brings libxml2 into every process that
# uses the driver, so that is a build without ICU. Two tests of the debugger fail with gdb 18.
conda_packages=(
    sysroot_linux-64=2.28 gcc=14 gxx=14 cmake ninja pkg-config python llvmdev=22 clangdev=22 clang=22 lld=22 llvm-tools=22
    zstd zlib spirv-headers spirv-tools opencl-headers ocl-icd libhwloc libxml2-devel=2.15.3=h530aa45_0 sleef
    xxhash jansson 'minizip>=4' libpng cmocka valgrind gdb=16 linux-perf pytest pyyaml
    'patchelf>=0.18' xz 7zip rattler-build actionlint
)
conda_prefix=$PWD/build/toolchain
conda_toolchain=$PWD/cmake/conda/toolchain.cmake

as_root=()
((EUID == 0)) || as_root=(sudo)

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Installs those of the named Debian packages that are missing, after saying which they are.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get. The build needs what Debian calls: $*"
        return
    fi
    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ! command -v "${as_root[0]:-apt-get}" >/dev/null; then
        echo "These packages are missing, and there is no sudo to install them with: ${missing[*]}" >&2
        echo "Install them as root. scripts/demo and scripts/test can do without, if micromamba is on the path." >&2
        return 1
    fi
    echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}"
}

# Whether Debian's build packages are installed, or can be with no password.
has_debian_toolchain() {
    local package is_whole=true
    for package in "${build_packages[@]}"; do
        is_installed "$package" || is_whole=false
    done
    $is_whole || {
        command -v apt-get && { ((EUID == 0)) || sudo --non-interactive true; } && "${as_root[@]}" apt-get -qq update &&
            apt-get --simulate install "${build_packages[@]}"
    } &>/dev/null
}

# Whether build/ takes its toolchain from conda-forge. Once configured, it keeps the one that it has.
uses_conda() {
    if [[ -e build/build.ninja || -e build/Makefile ]]; then
        grep --quiet '^CMAKE_TOOLCHAIN_FILE.*/conda/toolchain.cmake$' build/CMakeCache.txt
    else
        command -v micromamba >/dev/null && ! has_debian_toolchain
    fi
}

# Installs conda-forge's toolchain in build/toolchain, unless it is there, and puts it first on the path.
enter_conda_toolchain() {
    if [[ $(cat "$conda_prefix/packages" 2>/dev/null) != "${conda_packages[*]}" ]]; then
        command -v micromamba >/dev/null ||
            { echo "This needs conda-forge's toolchain: put micromamba on the path to have it installed." >&2 && return 1; }
        echo "Installing with micromamba, in build/toolchain: ${conda_packages[*]}"
        rm -rf "$conda_prefix"
        micromamba create --yes --quiet --prefix "$conda_prefix" --override-channels --channel conda-forge \
            "${conda_packages[@]}"
        echo "${conda_packages[*]}" >"$conda_prefix/packages"
    fi
    export PATH=$conda_prefix/bin:$PATH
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
    local options=()
    if uses_conda; then
        enter_conda_toolchain
        options=(--toolchain "$conda_toolchain")
    else
        install_packages "${build_packages[@]}"
    fi
    [[ -e build/build.ninja || -e build/Makefile ]] || cmake -B build -G Ninja "${options[@]}"
    cmake --build build --parallel "$(nproc)" ${1:+--target} "$@"
}
