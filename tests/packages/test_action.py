"""action.yml, with its steps run as GitHub's runner would run them."""

import os
import re
import shutil

import pytest
import yaml
from support import CHECKOUT, ENVIRONMENT, call, package

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())


def run_action(job, status=0, action_path=CHECKOUT, **inputs):
    """Returns what it printed, and the environment of the job's next step."""
    inputs = {name: row["default"] for name, row in ACTION["inputs"].items()} | inputs
    files = {name: job / name for name in ["GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT"]}
    for file in files.values():
        file.write_text("")
    runner = ENVIRONMENT | files | {"RUNNER_TEMP": job, "GITHUB_ACTION_PATH": action_path}
    step, = ACTION["runs"]["steps"]
    variables = {name: re.sub(r"\$\{\{ inputs\.(\w+) }}", lambda match: inputs[match[1]], value)
                 for name, value in step["env"].items()}
    output = call(step["shell"], "-eo", "pipefail", "-c", step["run"], env=runner | variables, cwd=job, status=status)
    later = ENVIRONMENT | dict(line.split("=", 1) for line in files["GITHUB_ENV"].read_text().splitlines())
    later["PATH"] = os.pathsep.join([*files["GITHUB_PATH"].read_text().splitlines(), later["PATH"]])
    return output, later


@pytest.fixture
def job(tmp_path):
    folder = tmp_path / "a job"
    folder.mkdir()
    shutil.copy(package(".tar.xz"), folder)
    return folder


def test_actionlint_passes_the_workflow_and_the_manuals_example(tmp_path):
    call("actionlint", cwd=CHECKOUT)
    example, = (block for block in re.findall(r"(?s)```yaml\n(.*?)```", (CHECKOUT / "docs/ci.md").read_text())
                if "uses: ./softcl" in block)
    for folder in ".git", ".github/workflows", "softcl":
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(CHECKOUT / "action.yml", tmp_path / "softcl")
    (tmp_path / ".github/workflows/example.yml").write_text(example)
    call("actionlint", cwd=tmp_path)


def test_later_steps_run_on_softcl(job, program):
    _, later = run_action(job, tarball="softcl-*.tar.xz")
    assert call(program, "0", env=later) == "right on a cpu\n"
    assert not {"SOFTCL_CHECK", "SOFTCL_PROFILE"} & set(later)
    prefix = (job / "GITHUB_OUTPUT").read_text().strip().removeprefix("prefix=")
    assert shutil.which("softcl", path=later["PATH"]) == f"{prefix}/bin/softcl"


@pytest.mark.parametrize("check", ["true", "bounds,race"])
def test_the_profile_and_the_checker_apply(job, program, check):
    _, later = run_action(job, tarball=package(".tar.xz").name, profile="gpu", check=check)
    assert call(program, "0", env=later) == "right on a gpu\n"
    assert "[bounds]" in call(program, "1", env=later, status=66)


def test_without_a_tarball_it_builds_its_checkout(job, program):
    """The build itself is how the packages under test were made, so a copy stands in for it."""
    checkout = job / "softcl"
    shutil.copytree(CHECKOUT / "packaging", checkout / "packaging")
    for folder in "scripts", "build/package":
        (checkout / folder).mkdir(parents=True)
    (checkout / "scripts/package").write_text('#!/bin/sh\n[ "$*" = tarball ] && cp *.tar.xz softcl/build/package\n')
    (checkout / "scripts/package").chmod(0o755)
    call(program, "0", env=run_action(job, action_path=checkout)[1])


@pytest.mark.parametrize("inputs, status, message", [
    ({"tarball": "absent-*.tar.xz"}, 1, "names 0"),
    ({"profile": "gpo"}, 2, "SOFTCL_PROFILE"),
    ({"check": "$(false)"}, 2, "SOFTCL_CHECK"),
    ({"profile": "gpu\nOTHER=1"}, 1, "one line"),
])
def test_bad_input_fails_the_step_and_sets_nothing(job, inputs, status, message):
    output, later = run_action(job, status, **{"tarball": "*.tar.xz"} | inputs)
    assert message in output
    assert later == ENVIRONMENT
