"""The hooks under the real pre-commit, which builds and installs the project from a git URL."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipelint.hook import with_plain_paths
from tests.planting import LEGACY, git, plant

PROJECT = Path(__file__).parents[2]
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
