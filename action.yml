name: softcl
description: Installs softcl, an OpenCL driver for CPUs, and makes it the only driver that the job's later steps see

inputs:
  tarball:
    description: >-
      The path of softcl's tarball, which may hold a *. Without it, the action builds its own checkout, which takes
      minutes and needs micromamba on the path.
    default: ""
  profile:
    description: The kind of device to be, as SOFTCL_PROFILE takes it, such as gpu,1.2
    default: ""
  check:
    description: Whether kernels are checked for bugs. It is true, false, or a list of kinds as SOFTCL_CHECK takes it.
    default: "false"

outputs:
  prefix:
    description: The folder that softcl is installed in
    value: ${{ steps.install.outputs.prefix }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        TARBALL: ${{ inputs.tarball }}
        PROFILE: ${{ inputs.profile }}
        CHECK: ${{ inputs.check }}
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh"'
