import pytest


def test_only_verified_rewrites_are_written_and_only_opt_is_run(run, real, tmp_path):
    real("opt", 13), real("opt", 22)
    program = tmp_path / "bin" / "opt"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\n: > {tmp_path}/ran\n")
    program.chmod(0o755)
    outputs = f"-o {tmp_path}/out -pass-remarks-output={tmp_path}/remarks; touch {tmp_path}/rest"
    script = f"{program} -mem2reg a.ll {outputs}\nopt -dot-cfg a.ll\n"
    (tmp_path / "a.sh").write_text(script)
    code, _, err = run("migrate", "--from", "13", "--verify", "--fix", "a.sh")
    assert (tmp_path / "a.sh").read_text() == script.replace("-mem2reg", "-passes=mem2reg")
    assert code == 1 and "verify: a.sh: same module" in err and "cannot be verified" in err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.sh", "bin"]


def test_named_binaries_name_the_releases(run, real):
    binaries = "--from-opt", real("opt", 3.9), "--to-opt", real("opt", 13)
    code, out, err = run("migrate", "--verify", *binaries, "-p", "simplify-cfg", env={"PATH": ""})
    assert (code, out) == (0, "simplifycfg\n") and "opt 13" in err
    assert run("migrate", "--verify", *binaries, "--to", "17", "-p", "dce")[0] == 2


def test_with_no_source_named_the_newest_opt_that_takes_a_command_runs_it(run, real):
    real("opt", 13)
    code, _, err = run("migrate", "--verify", "--to", "13", "--fix", "-", stdin="opt -mem2reg a.ll\n")
    assert code == 0 and " from opt 13" in err


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--verify", "--from", "13"], "put opt-13 on PATH"),
        (["--verify"], "put opt-22 on PATH"),
        (["--verify", "--to-opt", "none"], "not a program"),
        (["--from-opt", "opt"], "are for --verify"),
    ],
)
def test_a_missing_binary_stops_the_run_before_any_work(run, tmp_path, words, reason):
    (tmp_path / "a.sh").write_text("opt -dce a.ll\n")
    code, _, err = run("migrate", "--fix", *words, env={"PATH": str(tmp_path)})
    assert code == 2 and reason in err
    assert (tmp_path / "a.sh").read_text() == "opt -dce a.ll\n"


def test_each_command_runs_on_its_own_program(run, real, tmp_path):
    real("mlir-opt", 14), real("mlir-opt", 22), real("opt", 14), real("opt", 22)
    (tmp_path / "a.sh").write_text("mlir-opt --convert-scf-to-std a.mlir\nopt -mem2reg a.ll\n")
    code, _, err = run("migrate", "--from", "14", "--verify", "--fix", "a.sh")
    assert (
        tmp_path / "a.sh"
    ).read_text() == "mlir-opt --convert-scf-to-cf a.mlir\nopt -passes=mem2reg a.ll\n"
    assert code == 0 and "mlir-opt 22 runs it" in err and " opt 22" in err


def test_mlir_needs_no_opt(run, real):
    binaries = "--from-opt", real("mlir-opt", 14), "--to-opt", real("mlir-opt", 22)
    code, out, err = run("migrate", "--verify", *binaries, "-p", "builtin.func(cse)", env={"PATH": ""})
    assert (code, out) == (0, "builtin.module(func.func(cse))\n") and "mlir-opt 22" in err


def test_llc_is_found_beside_the_opt_that_is_named(run, real, tmp_path):
    binaries = "--from-opt", real("llc", 19), "--to-opt", real("opt", 22)
    (tmp_path / "a.sh").write_text("llc -passes=loop-instsimplify,licm a.mir\n")
    code, _, err = run("migrate", "--verify", *binaries, "--fix", "a.sh", env={"PATH": ""})
    assert code == 1 and "llc 19 fails on the old command" in err
