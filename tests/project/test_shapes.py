"""The shape of a rewrite: a release's other tools, copies of a RUN line, and one pass a line."""

import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from pipelint.cli.app import app
from tests.planting import plant

PASSES = ["mem2reg", "early-cse", "simplifycfg", "reassociate", "jump-threading", "adce"]
FLAGS = [f"-{name}" for name in PASSES]


@pytest.fixture
def migrate(tmp_path, monkeypatch):
    def run(files, *words):
        monkeypatch.chdir(plant(tmp_path, {".git/HEAD": "", **files}))
        said = CliRunner().invoke(app(), ["migrate", "--fix", *words], catch_exceptions=False).output
        return {name: (tmp_path / name).read_bytes().decode() for name in files}, said

    return run


@pytest.mark.parametrize(
    "files",
    [
        {"a.sh": "clang-{} -c a.c\nopt-{} -O2 a.bc | llc-{}\n# once clang-7\n"},
        {"a.sh": "V={}\nclang++-$V -c a.cc\nopt-$V -O2 a.bc\nllc-${{V}} a.bc\n"},
        {
            "tools.mk": "CC = clang-{}\nOPT = opt-{}\nLINK = /usr/lib/llvm-{}/bin/llvm-link\n",
            "Makefile": "include tools.mk\nall:\n\t$(OPT) -O2 a.bc\n",
            "Dockerfile": "RUN apt-get install llvm-{}-dev gcc-7 clang-{}\n",
        },
        {"a.ll": "; RUN: llvm-as-{} < %s | opt-{} -O2 | llvm-dis-{}\n; as llc-7 did\n"},
    ],
)
def test_retarget_moves_a_release_s_tools_together(migrate, files):
    old, new = ({name: text.format(*[n] * 3) for name, text in files.items()} for n in (7, 22))
    assert migrate(old, "--retarget")[0] == new


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("opt-7 -load-pass-plugin ./p.so -passes=dce a.bc\n", "must be rebuilt"),
        ("clang-7 -Xclang -load -Xclang p.so a.c\nopt-7 -O2 a.bc\n", "must be rebuilt"),
        ("opt-7 -O2 a.bc | opt-7 -load ./p.so -O2\n", "they belong together"),
        ("V=7\nopt-$V -O2 a.bc\ngcc-$V a.c\n", "`V` is also used"),
    ],
)
def test_retarget_is_not_safe(migrate, text, reason):
    after, said = migrate({"a.sh": text}, "--retarget")
    assert after == {"a.sh": text} and reason in said


def test_retarget_leaves_a_list_of_releases(migrate):
    matrix = "for cc in clang-7 clang-8; do $cc a.c; done\n"
    after, said = migrate({"a.sh": "opt-7 -O2 a.bc\n", "all.sh": matrix}, "--retarget")
    assert after == {"a.sh": "opt-22 -O2 a.bc\n", "all.sh": matrix} and "names several releases" in said


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_copy_of_a_run_line_can_be_dropped(migrate, newline):
    kept = f"; RUN: opt -passes=dce -S %s | FileCheck %s{newline}; CHECK: ret{newline}"
    text = f"\ufeff; RUN: opt -dce -S %s | FileCheck %s{newline}{kept}"
    assert "`--drop-duplicates` deletes it" in migrate({"a.ll": text})[1]
    assert migrate({"a.ll": text}, "--drop-duplicates")[0] == {"a.ll": f"\ufeff{kept}"}


def test_a_copy_that_writes_a_file_stays(migrate):
    text = "; RUN: opt -passes=dce %s -o %t\n; RUN: opt -O2 %t -o %t\n; RUN: opt -dce %s -o %t\n"
    assert migrate({"a.ll": text}, "--drop-duplicates")[0]["a.ll"].count("RUN") == 3


def each(form):
    return "".join(form.format(flag) for flag in FLAGS)


SCRIPTS = {
    "a.sh": ("opt \\\n" + each("  {} \\\n") + "  in.ll\n", ["sh", "a.sh"]),
    "array.sh": ("P=(\n" + each("  {}\n") + ')\nopt "${P[@]}" in.ll\n', ["bash", "array.sh"]),
    "string.sh": ('P="\n' + each("  {}\n") + '"\nopt $P in.ll\n', ["sh", "string.sh"]),
    "Makefile": ("all:\n\topt \\\n" + each("\t  {} \\\n") + "\t  in.ll\n", ["make", "-s"]),
    "a.cmake": ("execute_process(COMMAND opt\n" + each("  {}\n") + "  in.ll)\n", ["cmake", "-P", "a.cmake"]),
    "a.py": (
        'import subprocess\nsubprocess.run([\n    "opt",\n' + each('    "{}",\n') + '    "in.ll",\n])\n',
        [sys.executable, "a.py"],
    ),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_one_pass_a_line_stays_so(migrate, tmp_path, name, snapshot):
    text, words = SCRIPTS[name]
    after = migrate({name: text})[0][name]
    assert after == snapshot and after.count("\n") == text.count("\n") + 1
    assert migrate({name: text.replace("\n", "\r\n")})[0][name] == after.replace("\n", "\r\n")
    plant(tmp_path, {name: after, "bin/opt": '#!/bin/sh\nprintf "[%s]" "$@"\n'})
    (tmp_path / "bin/opt").chmod(0o755)
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    assert (
        subprocess.check_output(words, env=env, text=True)
        == f"[-aa-pipeline=basic-aa][-passes={','.join(PASSES)}][in.ll]"
    )
