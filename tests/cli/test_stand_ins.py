"""Releases that have no catalog, or only that of a library."""

import pytest

MLIR = "mlir-opt --convert-scf-to-std in.mlir\n"
LLVM = "opt -passes=simplify-cfg in.ll\n"


@pytest.mark.parametrize(
    ("text", "release", "note"),
    [
        (MLIR, "23", "MLIR 23 has no catalog, so that of 22 stands in"),
        (MLIR, "18", "MLIR 18 has no catalog, so that of 17 or 19 stands in"),
        (LLVM, "24", "LLVM 24 has no catalog, so that of 23 stands in"),
    ],
)
@pytest.mark.parametrize("command", [("check", "--fix", "--llvm"), ("migrate", "--fix", "--to")])
def test_no_rewrite_is_safe_and_the_stand_in_is_named(run, tmp_path, text, release, note, command):
    (script := tmp_path / "run.sh").write_text(text)
    status, _, err = run(*command, release)
    assert (status, script.read_text()) == (1, text)
    assert f"note: {note}" in err
    run(*command, release, "--unsafe")
    assert script.read_text() != text


def test_23_has_safe_rewrites_and_says_what_it_borrows(run, tmp_path):
    (script := tmp_path / "run.sh").write_text("opt -passes=print-memderefs in.ll\nopt -mergereturn in.ll\n")
    _, _, err = run("migrate", "--fix", "--to", "23")
    assert script.read_text() == "opt -passes='print<mem-derefs>' in.ll\nopt -mergereturn in.ll\n"
    assert "taken from 22" in err and "MLIR" not in err
