import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LOOP = str(ROOT / "fixtures" / "demo" / "hoist.ll")
LOOPS = str(ROOT / "fixtures" / "mlir" / "loops.mlir")


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return f"./{path.name}"


@pytest.fixture
def scratch(tmp_path):
    """The place for temporary files, which must be empty afterwards."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    yield {"TMPDIR": str(folder)}
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("tool", "source", "pipeline", "more", "says", "smallest"),
    [
        ("opt-22", LOOP, "default<O2>,function(loop(indvars,licm))", "", "MemorySSA", "function(loop(licm))"),
        ("opt-14", LOOP, "sroa,dce,licm,gvn", "", "MemorySSA", "function(licm)"),
        (
            "opt-22",
            LOOP,
            "dce,trigger-verifier-error,sroa",
            "",
            "verifier",
            "function(trigger-verifier-error)",
        ),
        ("opt-17", LOOP, "globaldce,trigger-crash,dce", "", "crash: SIG", "trigger-crash"),
        ("opt-14", LOOP, "default<O2>", "--test 'grep -q readnone' -- -S", "test", "cgscc(function-attrs)"),
        ("opt-8", LOOP, "default<O2>", "--test 'grep -q readnone'", "test", "cgscc(function-attrs)"),
        (
            "opt-17",
            LOOP,
            "default<O2>",
            "--test 'grep -q nosync' -- -mtriple=bpf",
            "test",
            "cgscc(function-attrs)",
        ),
        (
            "mlir-opt-22",
            LOOPS,
            "builtin.module(buffer-deallocation-pipeline,func.func(cse,lower-affine),convert-scf-to-cf,cse)",
            "--test 'grep -q cf.br'",
            "expanded",
            "builtin.module(func.func(lower-affine),convert-scf-to-cf)",
        ),
    ],
)
def test_a_real_failure(run, real, scratch, tool, source, pipeline, more, says, smallest):
    path = real(*tool.rsplit("-", 1))
    code, out, err = run("reduce", "-p", pipeline, source, "--opt", path, *shlex.split(more), env=scratch)
    assert (code, out) == (0, f"{smallest}\n") and says in err


def test_an_error_of_mlir_14(run, real, tmp_path):
    (tmp_path / "in.mlir").write_text(
        "func @f(%a: i32) -> i64 {\n  %b = builtin.unrealized_conversion_cast %a : i32 to i64\n"
        "  return %b : i64\n}\n"
    )
    pipeline = "cse,builtin.func(canonicalize,reconcile-unrealized-casts),symbol-dce"
    code, out, err = run("reduce", "-p", pipeline, "in.mlir", "--opt", real("mlir-opt", 14))
    assert (code, out) == (0, "builtin.func(reconcile-unrealized-casts)\n") and "failed to legalize" in err


def test_only_the_result_runs_twice_and_the_resolver_takes_every_candidate(run, real, tmp_path):
    tool = script(tmp_path / "opt", f'printf "%s\\n" "$@" >> log\nexec {real("opt", 22)} "$@"')
    _, out, err = run("reduce", "-p", "default<O2>", LOOP, "--opt", tool, "--test", "grep -q nosync")
    words = (tmp_path / "log").read_text().splitlines()
    tried = [word for word in words if word.startswith("-passes=") and "default<" not in word]
    assert tried[-1] == f"-passes={out.strip()}" and len({*tried}) == len(tried) - 1
    assert f"after {words.count(LOOP) + 1} runs" in err.splitlines()[-1]
    (tmp_path / "tried.sh").write_text("".join(f"opt {shlex.quote(word)}\n" for word in tried))
    assert run("check", "tried.sh")[0] == 0


def lit(folder):
    config = "import lit.formats\nconfig.name = 'reduced'\nconfig.suffixes = ['.ll', '.mlir']\n"
    (folder / "lit.cfg").write_text(config + "config.test_format = lit.formats.ShTest()\n")
    [test] = folder.glob("reduced.*")
    program = "import lit.main; lit.main.main()"
    return subprocess.run([sys.executable, "-c", program, "-v", test], capture_output=True, text=True).stdout


@pytest.mark.parametrize(("bad", "good"), [(1, 0), (0, 1), (3, 4)])
def test_the_lit_test_fails_until_the_fault_is_gone(run, real, tmp_path, bad, good):
    """Its words hold what a shell and lit would act on."""
    (tmp_path / "in.ll").write_text(Path(LOOP).read_text() + '@s = global [10 x i8] c"RUN: false"\n')
    word = "it's %s; $(a) `b` \\"
    judge = '[ "$1" = "$(cat word)" ] || exit 9\n'
    judge += f'[ ! -e fixed ] && grep -q nosync "$2" && exit {bad}\nexit {good}'
    (tmp_path / "word").write_text(word)
    test = shlex.join([script(tmp_path / "my judge", judge), word])
    words = ("-p", "default<O1>", "in.ll", "--opt", real("opt", 17), "--test", test, "--output", "out")
    assert run("reduce", *words)[0] == 0
    assert "FAIL: reduced" in lit(tmp_path / "out")
    (tmp_path / "fixed").touch()
    assert "PASS: reduced" in lit(tmp_path / "out")


def test_the_ir_before_the_guilty_pass(run, real, tmp_path):
    pipeline = "builtin.module(cse,lower-affine,cse,convert-scf-to-cf)"
    words = ("--opt", real("mlir-opt", 22), "--test", "grep -q cf.br", "--output", "out")
    assert (
        "on which `builtin.module(convert-scf-to-cf)` fails"
        in run("reduce", "-p", pipeline, LOOPS, *words)[2]
    )
    assert "scf.for" in (tmp_path / "out" / "before.mlir").read_text()
    assert "FAIL: reduced" in lit(tmp_path / "out")


FLIP = "if mkdir flag 2>/dev/null; then exit 1; fi; rmdir flag"


@pytest.mark.parametrize(
    ("words", "status", "says"),
    [
        ("-p sroa in.ll", 1, "the input does not fail"),
        ("-p sroa in.ll --test true", 1, "the input does not fail: the test exits with 0"),
        ("-p sroa in.ll --test ./flaky -j 1", 2, "the test is flaky"),
        ("-p sroa,dce in.ll --opt ./once -j 1", 2, "the failure is flaky"),
        ("-p sroa in.ll --test ./absent", 2, "the test cannot start"),
        ("-p sroa in.ll --test ./garbled", 2, "the test cannot start"),
        ("-p sroa in.ll --test 'sh -c ./absent'", 2, "the test cannot start"),
        ("-p sroa in.ll --test '\"'", 2, "the test cannot start"),
        ("-p sroa in.ll --opt ./absent", 2, "the tool is missing"),
        ("-p sroa in.ll --opt ./garbled", 2, "cannot start"),
        ("-p sroa in.ll --opt true", 2, "names no LLVM version"),
        ("-p sroa absent.ll", 2, "cannot read the input"),
        ("-p sroa flaky", 2, "refuses the input or an argument"),
        ("-p sroa in.ll -- -nonsense", 2, "refuses the input or an argument"),
        ("-p sroa in.ll -- -o out.bc", 2, "leave out -o"),
        ("-p sroaa in.ll", 2, "refuses the pipeline"),
        ("-p sroa( in.ll", 2, "malformed"),
        ("-p '' in.ll", 2, "empty"),
        ("-p sroa in.ll --output in.ll/out", 2, "cannot write"),
        (f"-p {'dce,' * 5000}dce in.ll", 2, "at most 5,000"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_wrong_is_said(run, real, tmp_path, scratch, words, status, says):
    opt = real("opt", 17)
    shutil.copy(LOOP, tmp_path / "in.ll")
    script(tmp_path / "flaky", FLIP)
    script(
        tmp_path / "once", f'case "$*" in *-passes=*) mkdir once.d && kill -SEGV $$;; esac\nexec {opt} "$@"'
    )
    (tmp_path / script(tmp_path / "garbled", "")).write_bytes(b"\0")
    code, out, err = run("reduce", "--opt", opt, *shlex.split(words), env=scratch)
    assert (code, out) == (status, "") and says in err.splitlines()[-1]


def hanging(tmp_path, opt, pattern):
    """An opt that, for these arguments, starts a second process and hangs."""
    hang = "sleep 600 & echo $$ $! >> pids; wait"
    return script(tmp_path / "opt", f'case "$*" in {pattern}) {hang};; esac\nexec {opt} "$@"')


def eventually(holds):
    for _ in range(1200):
        if holds():
            return True
        time.sleep(0.05)
    return False


def all_ended(pids):
    def state(pid):
        return subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()

    return eventually(lambda: all(state(pid)[:1] in ("", "Z") for pid in pids.read_text().split()))


def test_a_timeout_is_a_failure_and_leaves_no_process(run, real, tmp_path, scratch):
    tool = hanging(tmp_path, real("opt", 17), "*gvn*")
    code, out, err = run("reduce", "-p", "gvn,dce", LOOP, "--opt", tool, "--timeout", "2", env=scratch)
    assert (code, out) == (0, "function(gvn)\n") and "timeout" in err
    assert all_ended(tmp_path / "pids")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_prints_the_best_so_far_and_leaves_nothing(start, real, tmp_path, scratch, number):
    tool = hanging(tmp_path, real("opt", 17), '*"=cgscc(function-attrs)"*')
    pipeline = "globaldce,constmerge,function-attrs,globalopt,deadargelim,ipsccp"
    words = ("reduce", "-p", pipeline, LOOP, "--opt", tool, "--test", "grep -q nosync", "-j", "1")
    process = start(*words, env=scratch, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert eventually(lambda: (tmp_path / "pids").exists() and (tmp_path / "pids").read_text())
    os.kill(process.pid, number)
    out, _ = process.communicate(timeout=60)
    assert (process.returncode, out) == (128 + number, b"globaldce,constmerge,cgscc(function-attrs)\n")
    assert all_ended(tmp_path / "pids")
