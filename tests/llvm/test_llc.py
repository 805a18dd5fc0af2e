"""The passes that llc is told to start at, stop at or run."""

import subprocess

import pytest

from pipelint.dialect import storage
from pipelint.judge import check
from pipelint.llvm.catalog import api
from pipelint.llvm.catalog.library import Library
from pipelint.model import Command, Release, Tool, apply_changes
from tests.planting import plant
from tests.ports.test_declared import pipelint


def problems(flags, release, library=None):
    command = Command(Tool.LLC, ("llc", *flags.split()))
    return command, check(command, (Release(release),), library or Library())


@pytest.mark.parametrize(
    ("flags", "release", "says", "fixed", "safe"),
    [
        ("-stop-after=expandmemcmp", 22, "in LLVM 18", "-stop-after=expand-memcmp", True),
        ("-stop-before dwarfehprepare,1", 22, "renamed", "-stop-before dwarf-eh-prepare,1", True),
        ("-run-pass=own,x86-pseudo", 22, "renamed", "-run-pass=own,x86-expand-pseudo", True),
        ("--start-after=prologepilog", 23, "in LLVM 23", "--start-after=prolog-epilog", True),
        ("-stop-after=expand-isel-pseudos", 22, "in LLVM 9", "-stop-after=finalize-isel", False),
        ("-start-before=loop-rotate", 22, "removed in LLVM 19", None, None),
        ("-stop-after=finalize-isel", 8, "added in LLVM 9", None, None),
    ],
)
def test_a_name_that_the_release_lacks_is_an_error(flags, release, says, fixed, safe):
    command, (found,) = problems(flags, release)
    assert says in found.message
    assert (found.rewrite and " ".join(apply_changes(command.words, found.rewrite.changes)[1:])) == fixed
    assert (found.rewrite and found.rewrite.safe) == safe


@pytest.mark.parametrize(
    "flags",
    [
        "-stop-after=finalize-isel",
        "-stop-after=a-pass-of-a-fork",
        "-stop-after=m68k-isel",
        "-enable-new-pm -stop-after=x86-pseudo",
        "-load=own.so -stop-after=x86-pseudo",
        "-stop-after=tileconfig",
    ],
)
def test_a_name_that_llc_may_have_is_left_alone(flags):
    assert problems(flags, 23, Library(declared=["tileconfig"]))[1] == ()


@pytest.mark.parametrize(
    ("name", "text", "severity"),
    [
        ("run.sh", "f() { $LLC -stop-after=x86-pseudo a.ll; }\n", "error"),
        ("a.mir", "# RUN: llc -run-pass x86-pseudo %s -o - | FileCheck %s\n", "error"),
        ("a.py", 'import subprocess\ndef f(): subprocess.run(["llc", "-stop-after=x86-pseudo"])\n', "error"),
        ("meson.build", "run_command('llc', '-stop-after=x86-pseudo')\n", "warning"),
    ],
)
def test_a_file_that_names_no_other_tool_is_read(tmp_path, name, text, severity):
    assert f"{severity}[" in pipelint(plant(tmp_path, {name: text}), "check")


@pytest.mark.parametrize("release", [19, 22])
def test_the_catalog_agrees_with_llc(real, release):
    llc = real("llc", release)
    for name, ranges in list(storage.shipped("llc")["llc_releases"].items())[::5]:
        log = subprocess.run([llc, f"-stop-after={name}", "-o=-"], input=b"", capture_output=True).stderr
        assert (b"not registered" not in log) == (Release(release) in api.releases_in(ranges)), name
