from itertools import pairwise

import pytest

from pipelint.dialect import storage
from pipelint.llvm.catalog.library import Library
from pipelint.mlir.catalog import RELEASES, for_command, history, program_name, shipped
from pipelint.mlir.resolve import scalars
from pipelint.model import PipelintError, Release
from tests.mlir_commands import command

STEPS = [pytest.param(shipped(a), shipped(b), id=f"{a}-{b}") for a, b in pairwise(RELEASES)]


def lasting(catalog):
    """MLIR's test passes are in some builds only, so they have no history."""
    return [name for name in catalog.passes if "test" not in name.split("-")]


def explained(fate, old, new, known):
    return fate and fate.changes[0].gone == new.release and (fate.name is None or fate.name in known)


@pytest.mark.parametrize(("old", "new"), STEPS)
def test_no_pass_vanishes_without_an_entry(old, new):
    gone = [name for name in lasting(old) if name not in new.passes]
    assert [name for name in gone if not explained(history.of_pass(name, new), old, new, new.passes)] == []


@pytest.mark.parametrize(("old", "new"), STEPS)
def test_no_option_or_value_vanishes_without_an_entry(old, new):
    unexplained = []
    for name in lasting(old):
        fate = history.of_pass(name, new)
        successor = fate.name if fate else name
        if successor is None or (fate and fate.risks):  # another pass altogether has other options
            continue
        options = new.passes[successor].options
        for key, kind in old.passes[name].options.items():
            if key not in options:
                known = explained(history.of_option(successor, key, new), old, new, options)
            else:
                values = kind.choices or {"bool": ["true"], "string": []}.get(kind.kind, ["1"])
                lost = [
                    v for v in values if not scalars.takes(options[key], v) and "pipeline" not in kind.kind
                ]
                change = history.of_values(successor, key, new)
                known = not lost or (change and change.changes[0].values.keys() >= set(lost))
            unexplained += [] if known else [f"{name}{{{key}}}"]
    assert unexplained == []


@pytest.mark.parametrize(("old", "new"), STEPS)
def test_no_anchor_or_flag_vanishes_without_an_entry(old, new):
    for anchor in {entry.on for entry in old.passes.values() if entry.on}:
        assert new.has_operation(anchor) or new.has_operation(history.of_operation(anchor, new).name)
    for flag in old.flags.keys() - new.flags.keys():
        if flag.startswith("mlir-") or f"mlir-{flag}" in new.flags:
            assert explained(history.of_flag(flag, new), old, new, new.flags), flag


def test_every_entry_names_what_the_release_before_had():
    before = {new: shipped(old) for old, new in pairwise(RELEASES)}
    for name, change in history.changes("passes").items():
        assert name in before[change.gone].passes or change.unprobed
        assert name not in shipped(change.gone).passes
        assert all(text.partition("{")[0] in shipped(change.gone).passes for text in change.into), name
    for name, change in history.changes("options").items():
        owner, key = name.rstrip("}").split("{")
        assert key in before[change.gone].passes[owner].options
        for value in change.values.values():
            assert scalars.takes(shipped(change.gone).passes[owner].options[change.to], value)
    for name, change in history.changes("operations").items():
        assert before[change.gone].has_operation(name) and shipped(change.gone).has_operation(change.to)
    for name, change in history.changes("flags").items():
        assert name in before[change.gone].flags and change.to in shipped(change.gone).flags


@pytest.mark.parametrize(
    ("name", "release", "told"),
    [
        ("convert-scf-to-std", 22, "`convert-scf-to-std` became `convert-scf-to-cf` in MLIR 15"),
        (
            "parallel-loop-collapsing",
            16,
            "`parallel-loop-collapsing` became `scf-parallel-loop-collapsing` in MLIR 14",
        ),
        ("tensor-constant-bufferize", 22, "`tensor-constant-bufferize` was removed by MLIR 19"),
    ],
)
def test_history_stops_at_the_release(name, release, told):
    assert history.of_pass(name, shipped(Release(release))).told(name) == told


def test_18_takes_what_either_neighbour_takes():
    assert shipped(Release(18)).passes.keys() >= {"sparse-compiler", "sparsifier"}


@pytest.mark.parametrize("word", ["iree-opt", "/usr/bin/iree-opt-3.1", r"C:\bin\iree-opt.exe"])
def test_program_name(word):
    assert program_name(word) == "iree-opt"


@pytest.mark.parametrize(
    "damage", [{"passes": []}, {"passes": {"cse": 1}}, {"habits": None}, {"operations": 3}]
)
def test_a_damaged_catalog_is_a_clear_error(tmp_path, damage):
    (tmp_path / "own.json").write_text(storage.dumps(storage.shipped("mlir-22") | damage))
    with pytest.raises(PipelintError, match="damaged"):
        for_command(command("--cse"), Release(22), Library([tmp_path / "own.json"]))
