import sys

import pytest

from pipelint.binaries.mlir import build, is_mlir_tool
from pipelint.dialect import storage
from pipelint.llvm.catalog.library import Library
from pipelint.mlir.command import read
from pipelint.model import PipelintError, Release
from tests.mlir_commands import command


@pytest.fixture(scope="module")
def toy(real, tmp_path_factory):
    """The catalog of a downstream tool that has just the passes of MLIR 14."""
    link = tmp_path_factory.mktemp("bin") / "toy-opt"
    link.symlink_to(real("mlir-opt", 14))
    return build(str(link), full=True)


def test_the_shipped_catalog_is_what_the_binary_gives(toy):
    assert toy == storage.shipped("mlir-14") | {"program": "toy-opt"}


def test_a_downstream_tool_gets_every_rule_once_it_has_a_catalog(toy, tmp_path):
    (tmp_path / "toy.json").write_text(storage.dumps(toy))

    def kinds(program, library):
        some = command(f"{program} --pass-pipeline='builtin.module(cs,convert-scf-to-std,affine-loop-tile)'")
        return [(fault.kind, fault.name) for fault in read(some, Release(22), library).faults]

    library = Library([tmp_path / "toy.json"])
    assert kinds("bin/toy-opt", library) == [("unknown-pass", "cs"), ("wrong-anchor", "affine-loop-tile")]
    upstream = [("unknown-pass", "convert-scf-to-std"), ("wrong-anchor", "affine-loop-tile")]
    assert kinds("other-opt", library) == kinds("toy-opt", Library()) == upstream


def test_an_mlir_tool_is_told_from_others(real):
    assert is_mlir_tool(real("mlir-opt", 14)) and is_mlir_tool(real("mlir-opt", 22))
    assert not is_mlir_tool(real("opt", 22)) and not is_mlir_tool("no-such-program")


@pytest.mark.parametrize("path", ["no-such-program", sys.executable])
def test_another_program_is_a_clear_error(path):
    with pytest.raises(PipelintError, match="name an `mlir-opt`"):
        build(path)


def test_a_plugin_that_does_not_load_is_a_clear_error(real):
    with pytest.raises(PipelintError, match=r"missing\.so"):
        build(real("mlir-opt", 22), ["missing.so"])
