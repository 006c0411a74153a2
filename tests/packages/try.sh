#!/bin/bash
# Tries the .deb and the tarball in a fresh root of a Debian release: installs each, computes, and removes it.
# Usage: try.sh PACKAGE_FOLDER RELEASE EXAMPLE      It needs root, debootstrap, and the system's apt mirror.
set -euo pipefail

deb=$(echo "$1"/softcl_*.deb)
tarball=$(echo "$1"/softcl-*.tar.xz)
example=$(basename "$3")
examples=$(realpath "$(dirname "$0")/../../examples")
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

for package in "$deb" "$tarball"; do
    (($(stat --format=%s "$package") < 50000000))
done

# shellcheck disable=SC2016 # The variable is apt's.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
png=libpng16-16t64
[[ $2 != bookworm ]] || png=libpng16-16
debootstrap --variant=minbase "--include=clinfo,$png" "$2" "$root" "$mirror" >/dev/null
mkdir -p "$root$examples"
cp "$examples"/*.cl "$root$examples"
cp "$3" "$deb" "$root/tmp"

# The mount lasts only as long as the command.
inside() {
    unshare --mount-proc="$root/proc" --pid --fork chroot "$root" /usr/bin/env --chdir=/tmp SOFTCL_CACHE=off "$@"
}

check_driver() {
    inside clinfo | grep 'Platform Name *softcl' >/dev/null
    inside "./$example" picture.png
    inside "$1" doctor
    inside SOFTCL_COMPILER=process "$1" doctor
}

tar -C "$root/opt" --transform='s|^[^/]*|a moved folder|' -xf "$tarball"
newest=$(find "$root/opt" -type f -exec readelf --version-info {} + 2>/dev/null |
    grep -o 'GLIBC_[0-9A-Z_.]*' | sort -V | tail -1 || true)
[[ $newest == GLIBC_2.3[0-5] ]]
inside "/opt/a moved folder/bin/softcl" register
check_driver "/opt/a moved folder/bin/softcl"
inside "/opt/a moved folder/bin/softcl" unregister
rm -r "$root/opt/a moved folder"

inside apt-get -qq update
inside DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "./$(basename "$deb")" >/dev/null
inside dpkg-query --show --showformat="\${Provides}" softcl | grep -q opencl-icd
check_driver softcl
inside dpkg --purge softcl
[[ -z $(find "$root"/{etc,usr,var/lib} -path "$root$examples" -prune -o -iname '*softcl*' -print) ]]
echo "Both packages work on $2."
