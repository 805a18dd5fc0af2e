import doctest
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import pipelint


def test_the_examples_in_the_docs():
    results = doctest.testfile(str(Path(__file__).parents[1] / "docs/api.md"), module_relative=False)
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize(
    ("function", "pipeline"),
    [
        (pipelint.parse_pipeline, "function(sroa"),
        (pipelint.parse_pipeline, "builtin.module(cse"),
        (pipelint.format_pipeline, "no-such-thing"),
        (pipelint.migrate_pipeline, "no-such-thing"),
    ],
)
def test_a_bad_pipeline_raises_its_findings_even_across_processes(function, pipeline):
    with pytest.raises(pipelint.PipelineError) as raised:
        function(pipeline)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert [finding.severity for finding in copy.findings] == ["error"]
    assert str(copy) == copy.findings[0].message


def test_bad_arguments():
    with pytest.raises(pipelint.PipelintError, match="not a release"):
        pipelint.check_pipeline("sroa", llvm="two")
    with pytest.raises(pipelint.PipelintError, match="no style"):
        pipelint.format_pipeline("sroa", style="long")
    with pytest.raises(pipelint.PipelintError, match="only upgrades"):
        pipelint.migrate_pipeline("sroa", written_for=17, llvm=13)


def test_mlir_pipelines_are_told_apart():
    assert pipelint.format_pipeline("builtin.module( func.func(cse) )") == "builtin.module(func.func(cse))"


def test_importing_it_loads_no_dependency():
    code = "import sys, pipelint; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    assert not {"typer", "parsimonious", "libcst", "pipelint.llvm", "pipelint.project"} & set(loaded.split())
