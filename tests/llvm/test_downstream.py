"""A program that is named like opt and is handed `--passes`."""

import pytest

from tests.planting import plant
from tests.ports.test_declared import pipelint

OWN = """PB.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &, auto) {
  return Name == "simplify-cfg";
});
"""


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({"t.ll": "; RUN: shader-opt %s --passes=mem2reg,simplify-cfg -o %t\n"}, 1),
        ({"run.sh": "shader-opt a.bc -passes own,simplify-cfg --verify -O2 -mem2reg\n"}, 1),
        ({"run.sh": "shader-opt a.ll --passes='own(sroa),own-too<x>'\n"}, 0),
        ({"run.sh": "shader-opt a.ll --passes=simplify-cfg\n", "own.cpp": OWN}, 0),
        ({"t.mlir": "// RUN: toy-opt %s --passes=mem2reg,simplify-cfg\n"}, 0),
    ],
)
def test_only_llvms_names_in_a_pipeline_for_llvms_ir_are_judged(tmp_path, files, count):
    assert pipelint(plant(tmp_path, files), "check").count("error[") == count


def test_its_rewrite_is_unsafe_until_the_settings_name_it(tmp_path):
    plant(tmp_path, {"run.sh": "shader-opt a.ll --passes=simplify-cfg\n"})
    assert "`opt-wrappers`" in pipelint(tmp_path, "migrate", "--fix")
    pipelint(tmp_path, "migrate", "--fix", "--unsafe")
    assert (tmp_path / "run.sh").read_text() == "shader-opt a.ll --passes=simplifycfg\n"
