"""A catalog that starts from the shipped one. A fork is stood in for by a shipped catalog that is altered."""

import copy
import json

import pytest

from pipelint.binaries import differences
from pipelint.binaries.binary import Opt
from pipelint.binaries.image import data_of
from pipelint.binaries.mlir import build as build_mlir
from pipelint.dialect import storage
from pipelint.llvm.catalog.library import RELEASES

OTHERS = [storage.shipped(f"llvm-{release}") for release in RELEASES]


def as_stored(document):
    return json.loads(storage.dumps(document))


@pytest.mark.parametrize("release", ["3.9", 14, 22])
def test_the_release_itself_gives_the_shipped_catalog(real, release):
    shipped = storage.shipped(f"llvm-{release}")
    assert as_stored(differences.build(Opt(real("opt", release)), shipped, OTHERS)) == shipped


def test_what_a_fork_adds_drops_and_changes_is_found(real):
    shipped = storage.shipped("llvm-22")
    base = copy.deepcopy(shipped)
    for section, name in [("passes", "licm"), ("passes", "amdgpu-lower-kernel-attributes"), ("flags", "dce")]:
        del base[section][name]
    del base["analyses"]["domtree"], base["options"]["debug-pass-manager"]
    del base["optional_values"]["debug-pass-manager"], base["passes"]["gvn"]["parameters"]["pre"]
    base["passes"] |= {"dropped": {"levels": ["function"]}, "globaldce": {"levels": ["loop"]}}
    base["passes"]["sroa"]["parameters"]["dropped"] = "flag"
    base["alias_analyses"]["dropped-aa"] = {}
    base["options"]["dropped-option"] = "flag"
    assert as_stored(differences.build(Opt(real("opt", 22)), base, OTHERS)) == shipped


def test_mlir_itself_gives_the_shipped_catalog(real):
    assert build_mlir(real("mlir-opt", 22)) == storage.shipped("mlir-22")


def test_what_a_downstream_tool_adds_drops_and_changes_is_found(real, monkeypatch):
    shipped, read = storage.shipped("mlir-22"), storage.shipped
    base = copy.deepcopy(shipped)
    passes = base["passes"]
    del passes["inline"], passes["canonicalize"]["options"]["top-down"], base["operations"]["emitc"]
    del passes["affine-loop-tile"]["on"], passes["affine-loop-unroll"]["interface"]
    passes |= {"dropped": {}, "cse": {"on": "func.func"}, "sccp": {"interface": True}}
    base["operations"]["dropped"] = ["func"]
    base["functions"].remove("emitc.func")
    monkeypatch.setattr(storage, "shipped", lambda name: base if name == "mlir-22" else read(name))
    assert build_mlir(real("mlir-opt", 22)) == shipped


def test_a_file_of_another_format_is_read_whole(tmp_path):
    (tmp_path / "a.dylib").write_bytes(b"\xcf\xfa\xed\xfe\0greet\0")
    assert data_of(tmp_path / "a.dylib") == b"\xcf\xfa\xed\xfe\0greet\0"
