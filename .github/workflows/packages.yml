# Builds the packages from a tag, tries the action on them, and keeps them as the run's artifact. It publishes nothing.
name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    # The .deb is built on the oldest Debian that it is for, and the other packages need micromamba.
    container:
      image: mambaorg/micromamba:debian12-slim
      options: --user root
    steps:
      - uses: actions/checkout@v4
      - run: scripts/package
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test -e "build/package/softcl-${GITHUB_REF_NAME#v}-linux-x86_64.tar.xz"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/package/softcl[-_]*
          if-no-files-found: error

  try:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - run: sudo apt-get update && sudo apt-get install --yes ocl-icd-libopencl1
      - uses: ./
        with:
          tarball: softcl-*.tar.xz
          profile: gpu,1.2
          check: true
      - run: softcl doctor
