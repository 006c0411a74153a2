#!/bin/bash
# What action.yml runs. Its inputs are in TARBALL, PROFILE and CHECK.
set -euo pipefail

fail() {
    echo "::error title=softcl::$1"
    exit 1
}

# A second line would set another of the job's variables.
[[ $TARBALL$PROFILE$CHECK != *[$'\n\r']* ]] || fail "Each input must be one line."
case ${CHECK,,} in
true) CHECK=1 ;;
false) CHECK= ;;
esac

if [[ -z $TARBALL ]]; then
    checkout=$(dirname "$0")/..
    "$checkout/scripts/package" tarball
    tarballs=("$checkout"/build/package/softcl-*.tar.xz)
elif [[ -f $TARBALL ]]; then
    tarballs=("$TARBALL")
else
    mapfile -t tarballs < <(compgen -G "$TARBALL")
fi
((${#tarballs[@]} == 1)) || fail "tarball must name one file, but $TARBALL names ${#tarballs[@]}."

prefix=$(mktemp --directory "$RUNNER_TEMP/softcl.XXXXXX")
tar --extract --file "${tarballs[0]}" --directory "$prefix" --strip-components=1

# The command refuses a setting that makes no sense. The job gets the variables that the command gives a program.
env --ignore-environment ${PROFILE:+"SOFTCL_PROFILE=$PROFILE"} ${CHECK:+"SOFTCL_CHECK=$CHECK"} \
    ${SYCL_DEVICE_ALLOWLIST:+"SYCL_DEVICE_ALLOWLIST=$SYCL_DEVICE_ALLOWLIST"} \
    "$prefix/bin/softcl" run -- "$(command -v env)" >>"$GITHUB_ENV"
echo "$prefix/bin" >>"$GITHUB_PATH"
echo "prefix=$prefix" >>"$GITHUB_OUTPUT"
"$prefix/bin/softcl" --version
