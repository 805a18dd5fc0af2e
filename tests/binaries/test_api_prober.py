"""The prober of the legacy pass API."""

import shutil

import pytest
from probes.api import bindings, merged, probe
from probes.api.installation import Installation

from pipelint.dialect import storage
from pipelint.llvm.catalog import api
from pipelint.model import Release
from tests.planting import plant


def test_probing_again_gives_what_ships(real):
    if not shutil.which("g++"):
        pytest.skip("g++ is not on PATH")
    found = probe(Installation(real("llvm-config", 14)))
    functions = merged({Release(14): found})["functions"]
    expected = {name for name in api.names() if Release(14) in api.function(name).releases}
    # Only a later release shows that a function which this library hides is there all the same.
    assert set(functions) == expected - {each.name for each in found.unexported}
    shipped = storage.shipped("api")["functions"]
    for name, entry in functions.items():
        for section, values in entry.items():
            assert values.keys() <= shipped[name][section].keys(), name
    assert functions["LLVMAddGVNPass"]["flags"].keys() == {"gvn"}


def test_a_method_is_bound_to_the_one_function_that_it_calls(tmp_path):
    source = """func (p P) Add() { C.LLVMAddA(p.C) } // not LLVMAddB()
func (p P) Close() { C.LLVMAddA(p.C) }
func (q Q) Close() { C.LLVMAddB(q.C) }
"""
    folder = plant(tmp_path, {"a.go": source})
    assert bindings.methods("go", [folder], {"LLVMAddA", "LLVMAddB"}) == {"Add": "LLVMAddA"}
