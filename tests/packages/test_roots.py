"""The .deb and the tarball, each in a root that has nothing else of softcl's."""

import shutil

import pytest
from support import ENVIRONMENT, TOOLCHAIN, as_root, call, package, try_installation, without_checkout


def inside(root):
    def run(*command, status=0):
        words = [str(word) for word in command]
        first = next(index for index, word in enumerate(words) if "=" not in word)
        settings = [f"{name}={value}" for name, value in ENVIRONMENT.items()] + words[:first]
        # The mount lasts only as long as the command.
        return as_root("env", "--ignore-environment", *settings, "unshare", f"--mount-proc={root}/proc", "--pid",
                       "--fork", "chroot", root, *words[first:], status=status)
    return run


@pytest.fixture
def root(tmp_path):
    yield tmp_path / "root"
    as_root("rm", "-rf", "--one-file-system", tmp_path / "root")


def test_the_tarball_on_glibc_2_28_alone(root, tree, program):
    for folder in "lib64", "proc", "tmp", "dev":
        (root / folder).mkdir(parents=True)
    for name in "ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0":
        shutil.copy(TOOLCHAIN / "x86_64-conda-linux-gnu/sysroot/lib64" / name, root / "lib64")
    shutil.copy(TOOLCHAIN / "lib/libgcc_s.so.1", root / "lib64")  # glibc opens it to walk a stack.
    as_root("mknod", root / "dev/null", "c", "1", "3")
    shutil.copytree(tree, root / "a moved folder")
    shutil.copytree(program.parent, root / "application")
    assert "version 2.28" in inside(root)("/lib64/libc.so.6")
    try_installation(inside(root), "/a moved folder/bin/softcl", "/application/program")


def test_the_tarball_beside_other_copies_of_its_libraries(tree, program, tmp_path):
    """The application has a function for every name that those libraries define, and each ends the process."""
    libraries = list((tree / "lib/softcl-libraries").iterdir())
    rows = call("nm", "--dynamic", "--defined-only", "--format=just-symbols", *libraries).split()
    names = {row.partition("@")[0].removeprefix("softcl_") for row in rows if row.startswith("softcl_")}
    assert {"hwloc_topology_init", "spvContextCreate", "Sleef_sin_u10", "_Znwm"} <= names
    labels = "".join(f".globl {name}\n{name}:\n" for name in names - {"_init", "_fini"})
    (tmp_path / "traps.s").write_text(f"{labels}ud2\n")
    call("gcc", "-shared", "-nostdlib", "-Wl,-z,noexecstack", "traps.s", "-o", "traps.so", cwd=tmp_path)
    for library in libraries:
        (tmp_path / library.name.replace("softcl_", "")).symlink_to("traps.so")
    for module in [], [f"{program}.spv"]:
        without_checkout(tmp_path)("SOFTCL_COMPILER=library", f"OCL_ICD_VENDORS={tree}/lib/libsoftcl.so",
                                   f"LD_PRELOAD={tmp_path}/traps.so", f"LD_LIBRARY_PATH={tmp_path}",
                                   program, "0", *module)


@pytest.mark.parametrize("release", ["bookworm", "trixie"])
def test_both_on_debian(release, root, tree, program):
    mirror = call("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian").split()[0]
    as_root("debootstrap", "--variant=minbase", "--include=clinfo", release, root, mirror)
    as_root("cp", "-r", tree, root / "opt/a moved folder")
    as_root("cp", program, f"{program}.spv", package(".deb"), root / "tmp")
    run = inside(root)

    def try_registered(softcl):
        assert "right" in run("/tmp/program", "0")
        run(softcl, "doctor")
        try_installation(run, softcl, "/tmp/program")

    softcl = "/opt/a moved folder/bin/softcl"
    run(softcl, "register")
    try_registered(softcl)
    run(softcl, "unregister")
    run("rm", "-r", "/opt/a moved folder")

    run("apt-get", "-qq", "update")
    run("DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "install", "--no-install-recommends",
        f"/tmp/{package('.deb').name}")
    assert "opencl-icd" in run("dpkg-query", "--status", "softcl")
    try_registered("softcl")
    run("dpkg", "--purge", "softcl")
    assert run("find", "/etc", "/usr", "/var/lib", "-iname", "*softcl*") == ""
