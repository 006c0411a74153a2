#!/bin/bash
# Tries the packages that scripts/package has left in build/package/. Arguments go to pytest.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

install_packages debootstrap
enter_conda_toolchain
python3 -B -m pytest -p no:cacheprovider tests/packages "$@"
