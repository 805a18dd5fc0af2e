"""Programs on tensors print the same after the old command on MLIR 17 and the migrated one on 22."""

import subprocess
from pathlib import Path

import pytest

from pipelint.mlir.migrate import migrate
from pipelint.model import Release
from tests.mlir_commands import LIBRARY, command, rewritten, run

PRINTED = {"layer": "14 15.25", "loop": "1 2 6 10", "slices": "9 3", "empty": "9"}
PREPARE = "--convert-elementwise-to-linalg --empty-tensor-to-alloc-tensor"
TO_LLVM = (
    "--convert-linalg-to-loops --expand-strided-metadata --lower-affine --convert-scf-to-cf "
    "--convert-vector-to-llvm --finalize-memref-to-llvm --convert-func-to-llvm --reconcile-unrealized-casts"
)
COMMANDS = {
    "flags": f"{PREPARE} --tensor-bufferize --linalg-bufferize --scf-bufferize --arith-bufferize "
    f"--bufferization-bufferize --func-bufferize --finalizing-bufferize {TO_LLVM}",
    "deallocation": f"{PREPARE} --arith-bufferize --tensor-bufferize --linalg-bufferize --scf-bufferize "
    "--func-bufferize --bufferization-bufferize --finalizing-bufferize --buffer-deallocation "
    f"--convert-bufferization-to-memref --convert-linalg-to-loops --convert-linalg-to-llvm {TO_LLVM}",
    "pipeline": "-p 'builtin.module(convert-elementwise-to-linalg,empty-tensor-to-alloc-tensor,"
    "scf-bufferize,func.func(tensor-bufferize,linalg-bufferize),func-bufferize,arith-bufferize,"
    "func.func(bufferization-bufferize,finalizing-bufferize,buffer-deallocation),"
    f"convert-bufferization-to-memref,{TO_LLVM.replace(' --', ',').removeprefix('--')})'",
    "one-shot": f"{PREPARE} --one-shot-bufferize='allow-return-allocs bufferize-function-boundaries "
    f"create-deallocs=0' {TO_LLVM}",
}


def printed(tool, words, program):
    lowered = run(tool, words, (Path(__file__).with_name("programs") / f"{program}.mlir").read_text())
    assert lowered.returncode == 0, lowered.stderr
    prefix = Path(tool).resolve().parents[1]
    runner = next(prefix.glob("bin/mlir-*runner"))
    library = next(prefix.glob("lib/libmlir_c_runner_utils.so*"))
    done = subprocess.run(
        [runner, "-e", "main", "-entry-point-result=void", f"-shared-libs={library}"],
        input=lowered.stdout,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.split())


@pytest.mark.parametrize("program", PRINTED)
@pytest.mark.parametrize("name", COMMANDS)
def test_the_program_prints_the_same(real, name, program):
    old = command(COMMANDS[name])
    rewrite, _ = migrate(old, Release(17), Release(22), LIBRARY)
    assert rewrite and not rewrite.safe
    assert printed(real("mlir-opt", 17), old.words, program) == PRINTED[program]
    assert printed(real("mlir-opt", 22), rewritten(old, rewrite).words, program) == PRINTED[program]
