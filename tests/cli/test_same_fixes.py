"""`migrate` makes the fixes that `check --fix` makes, and a hint says what its fix writes."""

import shlex

import pytest

from pipelint import judge
from pipelint.mlir.catalog import history
from tests.mlir_commands import LIBRARY, command, rewritten

SCRIPTS = [
    ("14", [], "mlir-opt --pass-pipeline='builtin.func(cse) , builtin.func(sccp) ,cse' in.mlir\n"),
    ("15", [], "mlir-opt --pass-pipeline='func.func(cse) ,convert-scf-to-std' in.mlir\n"),
    ("22", ["--unsafe"], "mlir-opt --pass-pipeline='builtin.module(cse,,convert-scf-to-std,)' in.mlir\n"),
    ("22", ["--unsafe"], "mlir-opt --pass-pipeline=builtin.module(canonicalise) in.mlir\n"),
    ("22", ["--unsafe"], "opt -passes=sroa,simplifycgf in.ll\n"),
]


@pytest.mark.parametrize(("release", "more", "text"), SCRIPTS)
def test_migrate_writes_what_check_writes(run, tmp_path, release, more, text):
    script, written = tmp_path / "run.sh", []
    for words in (("check", "--llvm"), ("migrate", "--to")):
        script.write_text(text)
        run(*words, release, "--fix", *more)
        written.append(script.read_text())
    assert text != written[0] == written[1]


def test_a_guess_stays_an_error_without_unsafe(run):
    status, _, err = run("migrate", "--stdin-filename", "a.sh", "-", stdin="opt -passes=simplifycgf in.ll\n")
    assert status == 1 and "error[unknown-pass]" in err


def test_a_hint_is_the_text_of_its_fix():
    flags = [(f"--{name}", change) for name, change in history.changes("passes").items()]
    for name, change in history.changes("options").items():
        flag = "--" + name.removesuffix("}").replace("{", "=")
        flags += [(f"{flag}={value}", change) for value in change.values]
    for flag, change in flags:
        before = command(flag)
        for problem in judge.check(before, (change.gone,), LIBRARY):
            if problem.rewrite and problem.severity == "error":
                hinted = shlex.split(problem.help.removeprefix("write "))
                assert hinted == list(rewritten(before, problem.rewrite).words[1:]), flag


def test_the_hint_for_a_long_pipeline_has_the_new_value_too():
    text = f"-p 'builtin.module({'cse,' * 100}func.func(affine-loop-unroll{{unroll-full}}))'"
    (problem,) = judge.check(command(text), (history.RELEASES[-1],), LIBRARY)
    assert "`unroll-factor=-1`" in problem.help
