from pathlib import Path

import pytest

from pipelint.findings.checking import check
from pipelint.judge.vocabulary import vocabulary
from pipelint.llvm.catalog.library import Library
from pipelint.model import Release
from pipelint.project.settings import Settings
from pipelint.project.source import scan
from tests.planting import plant
from tests.ports.test_declared import pipelint

RUN = "// RUN: mlir-opt %s --cse \\\n// RUN:   | mlir-cpu-runner -e main\n"


@pytest.mark.parametrize(
    ("name", "text", "release", "count"),
    [
        ("t.mlir", RUN, 20, 1),
        ("t.mlir", RUN, 19, 0),
        ("BUILD", 'data = ["@llvm-project//mlir:mlir-cpu-runner"]\n', 22, 1),
        ("run.sh", "mlir-cpu-runner-19 a.mlir  # mlir-cpu-runner\ncd test/mlir-cpu-runner/\n", 22, 0),
        ("run.sh", "command -v mlir-runner || command -v mlir-cpu-runner\n", 22, 0),
        ("run.sh", "R=mlir-cpu-runner\nwhich mlir-runner && R=mlir-runner\nmlir-opt a.mlir | $R\n", 22, 0),
    ],
)
def test_a_renamed_tool_is_reported_once(name, text, release, count):
    findings = check(scan(name, text, Settings(Library())._replace(releases=(Release(release),))))
    assert ["mlir-runner" in finding.help for finding in findings] == [True] * count


def test_the_runner_is_renamed_where_a_command_starts_it(tmp_path):
    make = "RUN := bin/mlir-cpu-runner\nall:\n\tmlir-opt a.mlir | $(RUN) -e main\n"
    pipelint(plant(tmp_path, {"Makefile": make, "t.mlir": RUN}), "migrate", "--fix")
    for name, text in (("Makefile", make), ("t.mlir", RUN)):
        assert (tmp_path / name).read_text() == text.replace("cpu-", "")


@pytest.mark.parametrize("release", [17, 20, 22])
def test_each_tool_is_installed_under_the_name_of_its_release(real, release):
    folder = Path(real("mlir-opt", release)).resolve().parent
    for name, change in vocabulary().lost_tools.items():
        assert [(folder / each).exists() for each in (name, change["to"])] == [
            release < change["gone"],
            release >= change["gone"],
        ]


def test_mlir_opt_does_not_stand_in_to_verify_the_runner(real, tmp_path):
    sides = ["--from-opt", real("mlir-opt", 17), "--to-opt", real("mlir-opt", 22)]
    said = pipelint(plant(tmp_path, {"t.mlir": RUN}), "migrate", "--from", 17, "--verify", *sides)
    assert "takes no passes" in said
