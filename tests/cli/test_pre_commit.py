"""The hooks under the real pre-commit. One test also has it install the project from a git URL."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from pipelint.hook import with_plain_paths
from tests.planting import LEGACY, git, plant

PROJECT = Path(__file__).parents[2]
HOOK = "from pipelint.hook import main; main()"
FLAGS, RUN = "FLAGS='-mem2reg -dce'\n", ". lib/flags.sh\nopt $FLAGS a.ll\n"
TEMPLATE = "steps:\n{{- if .Values.tidy }}\n  - run: opt -passes=dce a.ll\n{{- end }}\n"
CONFIG = """
repos:
  - repo: {url}
    rev: {revision}
    hooks:
      - id: pipelint-check
        args: [--llvm, "22"]
      - id: pipelint-migrate
      - id: pipelint-fmt
"""


@pytest.fixture
def published(tmp_path):
    """The working tree as a repository, so that changes not yet committed are tested too."""
    folder = tmp_path / "pipelint"
    for name in ("pipelint", "grammars"):
        shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, folder)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Publish")
    return CONFIG.format(url=folder.as_uri(), revision=git(folder, "rev-parse", "HEAD").stdout.strip())


@pytest.fixture
def hook(tmp_path):
    """Run one of the published hooks in a repository, where only the files named are staged."""

    def run(name, files, *staged):
        [found] = [
            h for h in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text()) if h["id"] == name
        ]
        entry = found["entry"].replace(
            "pipelint-hook", f"{shlex.quote(sys.executable)} -c {shlex.quote(HOOK)}"
        )
        local = found | {"language": "system", "entry": entry, "verbose": True}
        config = yaml.safe_dump({"repos": [{"repo": "local", "hooks": [local]}]})
        plant(tmp_path, files | {".pre-commit-config.yaml": config})
        git(tmp_path, "init")
        git(tmp_path, "add", ".pre-commit-config.yaml", *(path for path in files if path not in staged))
        git(tmp_path, "commit", "-m", "Start")
        git(tmp_path, "add", *staged)
        env = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / ".git" / "cache")}
        done = subprocess.run(
            [sys.executable, "-m", "pre_commit", "run"], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        return done.returncode, done.stdout

    return run


@pytest.mark.parametrize("staged", ["lib/flags.sh", "run.sh"])
def test_check_follows_a_staged_file_into_the_others(hook, staged):
    files = {"lib/flags.sh": "FLAGS=-passes=sro\n", "run.sh": RUN, "other.sh": "opt -passes=gv a.ll\n"}
    status, output = hook("pipelint-check", files, staged)
    assert status == 1 and "--> lib/flags.sh:1:15" in output and "other.sh" not in output


def test_a_staged_definition_is_fixed_for_its_one_use(hook, tmp_path):
    assert hook("pipelint-migrate", {"lib/flags.sh": FLAGS, "run.sh": RUN}, "lib/flags.sh")[0] == 1
    assert (tmp_path / "lib/flags.sh").read_text() == "FLAGS='-passes=mem2reg,dce'\n"


@pytest.mark.parametrize(
    "use",
    ["opt $FLAGS -adce b.ll", 'echo "$FLAGS"', "IFS=,; opt $FLAGS b.ll", "FLAGS+=' -adce'; tool $FLAGS"],
)
@pytest.mark.parametrize("staged", [["lib/flags.sh"], ["lib/flags.sh", "run.sh"]])
def test_a_definition_with_a_second_use_that_is_not_staged_is_left(hook, tmp_path, use, staged):
    files = {"lib/flags.sh": FLAGS, "run.sh": RUN, "other.sh": f". lib/flags.sh\n{use}\n"}
    status, output = hook("pipelint-migrate", files, *staged)
    assert status == 0 and "error" not in output
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_a_file_that_is_not_staged_is_never_written(hook, tmp_path):
    status, output = hook("pipelint-migrate", {"lib/flags.sh": FLAGS, "run.sh": RUN}, "run.sh")
    assert status == 0 and "error" not in output
    assert (tmp_path / "lib/flags.sh").read_text() == FLAGS


@pytest.mark.parametrize("name", ["pipelint-check", "pipelint-migrate", "pipelint-fmt"])
def test_a_file_that_does_not_parse_is_a_warning(hook, name):
    status, output = hook(name, {"chart/job.yaml": TEMPLATE}, "chart/job.yaml")
    assert status == 0 and "warning: chart/job.yaml is skipped" in output


def test_a_bad_commit_is_blocked_and_fixed_and_then_passes(tmp_path, monkeypatch, published):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    files = {
        "build.sh": LEGACY,
        "-x.sh": LEGACY,
        "vendor/old.sh": LEGACY,
        "logo.png": b"\x89PNG\0opt",
        "notes.txt": "opt in\n",
    }
    work = plant(tmp_path / "work", files | {"pipelint.toml": 'exclude = ["vendor"]\n'})
    plant(work, {".pre-commit-config.yaml": published})
    git(work, "init")
    git(work, "add", ".")
    pre_commit = [sys.executable, "-m", "pre_commit"]
    subprocess.run([*pre_commit, "install", "--install-hooks"], cwd=work, check=True)

    with pytest.raises(subprocess.CalledProcessError) as blocked:
        git(work, "commit", "-m", "First try")
    assert "--> build.sh:1:5" in blocked.value.stderr
    assert (work / "build.sh").read_text() == "opt -passes='function(mem2reg)' in.ll\n"
    assert (work / "-x.sh").read_text() == (work / "build.sh").read_text()
    assert (work / "vendor/old.sh").read_text() == LEGACY

    git(work, "add", ".")
    assert git(work, "commit", "-m", "Second try").stderr.count("Passed") == 3
    verbose = subprocess.run(
        [*pre_commit, "run", "-av"], cwd=work, check=True, capture_output=True, text=True
    )
    lines = verbose.stdout.splitlines()
    assert [line for line in lines if not line.endswith("Passed") and not line.startswith("- ")] == []


def test_only_the_files_after_the_users_args_are_taken_for_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(plant(tmp_path, dict.fromkeys(["--style", "-x.sh", "a.sh", "-"], "")))
    words = ["fmt", "--style", "short", "-x.sh", "a.sh", "-"]
    assert with_plain_paths(words) == ["fmt", "--style", "short", "./-x.sh", "a.sh", "./-"]
