"""Projects that keep the tool in one file, the passes in a second and the release test in a third."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pipelint.cli.app import app
from tests.planting import plant

FIXTURE = Path(__file__).parents[2] / "fixtures" / "project"
RUN = "import subprocess\n"


def cases(table):
    return pytest.mark.parametrize("files", table.values(), ids=table)


def pipelint(*words):
    return CliRunner().invoke(app(), words, catch_exceptions=False)


def records(*words):
    return json.loads(pipelint(*words, "--output-format", "json").stdout)


def errors(*words):
    return [
        (found["path"], found["rule"]) for found in records("check", *words) if found["severity"] == "error"
    ]


def contents(root, names):
    return {name: (root / name).read_text() for name in names}


# The first file of each project spells the pass, and the command is elsewhere.
FOLLOWED = {
    "source": {"passes.sh": "P=simplify-cfg\n", "a.sh": "source passes.sh\nopt -passes=$P a.ll\n"},
    "source beside the script": {
        "ci/passes.sh": "P=simplify-cfg\n",
        "ci/a.sh": '. "$(dirname "$0")/passes.sh"\nopt -passes=$P a.ll\n',
    },
    "Make's include": {
        "passes.mk": "P = simplify-cfg\n",
        "Makefile": "include passes.mk\nall:\n\topt -passes=$(P) a.ll\n",
    },
    "CMake's include": {
        "cmake/Passes.cmake": "set(P simplify-cfg)\n",
        "CMakeLists.txt": "include(cmake/Passes.cmake)\nexecute_process(COMMAND opt -passes=${P} a.ll)\n",
    },
    "add_subdirectory": {
        "CMakeLists.txt": "set(P simplify-cfg)\nadd_subdirectory(lib)\n",
        "lib/CMakeLists.txt": "execute_process(COMMAND opt -passes=${P} a.ll)\n",
    },
    "import": {
        "passes.py": 'P = "simplify-cfg"\n',
        "a.py": RUN + 'import passes\nsubprocess.run(["opt", f"-passes={passes.P}", "a.ll"])\n',
    },
    "header": {
        "passes.h": '#define P "simplify-cfg"\n',
        "a.c": '#include "passes.h"\nvoid f(LLVMModuleRef m) { LLVMRunPasses(m, P, 0, o); }\n',
    },
    "script that hands on its arguments": {
        "a.sh": "tools/optimize -passes=simplify-cfg a.ll\n",
        "tools/optimize": '#!/bin/sh\nexec opt -S "$@"\n',
    },
    "script that launches": {
        "a.sh": "./logged.sh opt -passes=simplify-cfg a.ll\n",
        "logged.sh": '#!/bin/sh\n"$@"\n',
    },
    "passes in lit.cfg": {
        "test/lit.cfg.py": 'config.substitutions.append(("%tidy", "-passes=simplify-cfg"))\n',
        "test/a.ll": "; RUN: opt %tidy %s\n",
    },
    "tool in lit.local.cfg": {
        "test/a.ll": "; RUN: %run -passes=simplify-cfg %s\n",
        "test/lit.local.cfg": 'config.substitutions.append(("%run", "opt -S"))\n',
    },
    "which": {
        "a.sh": ". ./tools.sh\n$X -passes=simplify-cfg a.ll\n",
        "tools.sh": "X=$(which opt)\n",
    },
    "shutil.which": {
        "a.py": RUN + 'from tools import find\nsubprocess.run([find(), "-passes=simplify-cfg", "a.ll"])\n',
        "tools.py": 'import shutil\ndef find():\n    return shutil.which("opt")\n',
    },
    "find_program": {
        "lib/CMakeLists.txt": "execute_process(COMMAND ${X} -passes=simplify-cfg a.ll)\n",
        "CMakeLists.txt": "find_program(X NAMES opt)\nadd_subdirectory(lib)\n",
    },
    "llvm-config --bindir": {
        "Makefile": "include tools.mk\nall:\n\t$(X) -passes=simplify-cfg a.ll\n",
        "tools.mk": "X := $(shell llvm-config --bindir)/opt\n",
    },
}


@cases(FOLLOWED)
def test_a_pass_is_reported_and_mended_where_it_is_spelt(here, files):
    plant(here, files)
    assert errors() == [(next(iter(files)), "unknown-pass")]
    assert records("sites")[0]["known"] == "whole"
    assert pipelint("migrate", "--fix").exit_code == 0
    assert contents(here, files) == {
        name: text.replace("simplify-cfg", "simplifycfg") for name, text in files.items()
    }


def test_a_script_that_hands_on_its_arguments_is_also_a_site_of_its_own(here):
    plant(here, FOLLOWED["script that hands on its arguments"])
    assert [(site["path"], site["known"]) for site in records("sites")] == [
        ("a.sh", "whole"),
        ("tools/optimize", "none"),
    ]


def test_a_file_that_was_not_named_is_read_and_not_written(here):
    files = FOLLOWED["source"]
    plant(here, files)
    assert [rule for _, rule in errors("a.sh")] == ["unknown-pass"]
    assert "passes.sh, which is not among the files given" in pipelint("migrate", "--fix", "a.sh").stderr
    assert contents(here, files) == files


@pytest.fixture
def example(here):
    return plant(here, {path.name: path.read_text() for path in FIXTURE.iterdir()})


@pytest.mark.parametrize(("release", "lines"), [("12", [8, 11]), ("22", [6, 11]), ("12..22", [6, 8, 11])])
def test_a_release_has_the_sites_that_it_reaches(example, release, lines):
    assert [site["line"] for site in records("sites", "--llvm", release)] == lines


def test_sites_as_text(example):
    result = pipelint("sites")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "build.sh:6:3: whole: .../opt -passes=sroa,simplify-cfg in.bc -o clean.bc",
        "build.sh:11:1: not checked: .../opt -passes=... clean.bc -o out.bc",
        "  build.sh:11:25: it is what a command prints",
    ]


def test_sites_as_json(example):
    assert records("sites", "--partial") == [
        {
            "path": "build.sh",
            "line": 11,
            "column": 1,
            "end_line": 11,
            "end_column": 59,
            "kind": "command",
            "known": "none",
            "unknown": [
                {
                    "path": "build.sh",
                    "line": 11,
                    "column": 25,
                    "reason": "it is what a command prints",
                    "help": 'check them as they are made: `pipelint check -p "$(cat passes.txt)"`',
                }
            ],
        }
    ]


@pytest.mark.parametrize("command", ["check", "migrate"])
def test_the_summary_counts_the_sites(example, command):
    plant(example, {"more.sh": "opt -passes=dce,$MORE a.ll\n"})
    assert pipelint(command).stderr.splitlines()[-1] == (
        "Judged 3 sites: 1 whole, 1 in part, 1 not at all. `pipelint sites --partial` lists what is unknown."
    )


def test_unchecked_is_off_until_it_is_selected(example):
    assert [found["rule"] for found in records("check")] == ["unknown-pass"]
    assert errors("--select", "unchecked") == [("build.sh", "unchecked")]
    assert pipelint("check", "--select", "unchecked").exit_code == 1


# PASSES stands for words that the command under test would change, if that were safe.
SHARED = {
    "sourced, with a flag added": {
        "lib.sh": 'F="PASSES"\nopt $F a.ll\n',
        "b.sh": ". ./lib.sh\nother-tool $F -gvn b.ll\n",
    },
    "one item of an array": {"a.sh": 'F=(PASSES)\nopt "${F[@]}" a.ll\nmkdir "out${F[0]}"\n'},
    "one item of a list": {
        "flags.py": RUN + 'F = "PASSES".split()\nsubprocess.run(["opt", *F, "a.ll"])\n',
        "b.py": "import os\nfrom flags import F\nos.mkdir(F[0])\n",
    },
    "exported": {"a.sh": 'export F="PASSES"\nopt $F a.ll\n./elsewhere\n'},
}
UNSAFE = {
    "sourced, with a flag added for opt": {
        "lib.sh": 'F="-sroa -dce"\nopt $F a.ll\n',
        "b.sh": ". ./lib.sh\nopt $F $MORE -gvn b.ll\n",
    },
    "FLAGS[1]": {
        "a.py": RUN + 'F = ["-sroa", "-dce"]\nsubprocess.run(["opt", *F, "a.ll"])\n',
        "b.py": RUN + 'from a import F\nsubprocess.run(["opt", F[1], "b.ll"])\n',
    },
    "IFS": {"a.sh": 'F="-sroa,-dce"\nIFS=,\nopt $F a.ll\n'},
    "IFS after the definition": {"a.sh": 'F="-sroa -dce"\nopt $F a.ll\nIFS=" ,"\nopt $F b.ll\n'},
    "?=": {"Makefile": "F ?= -sroa\nall:\n\topt $(F) -dce a.ll\n"},
    "set --": {"a.sh": 'set -- -gvn "$@"\nopt -sroa "$@" a.ll\n'},
    "*profile_flags": {
        "a.py": RUN
        + 'def run(profile_flags):\n    subprocess.run(["opt", "-sroa", *profile_flags, "a.ll"])\n'
    },
    "-enable-new-pm=0 with -load": {"a.sh": "opt -enable-new-pm=0 -load x.so -dce a.ll\n"},
    "-enable-new-pm=0 with -load and a level": {"a.sh": "opt -enable-new-pm=0 -load x.so -O2 a.ll\n"},
    "-enable-new-pm=0 with unknown words": {"a.sh": "opt -enable-new-pm=0 $PLUGIN -O2 a.ll\n"},
}


@cases(UNSAFE)
def test_a_fix_that_may_break_the_project_is_kept_back(here, files):
    plant(here, files)
    result = pipelint("migrate", "--from", "13", "--fix")
    assert (result.exit_code, contents(here, files)) == (1, files)


@cases(SHARED)
@pytest.mark.parametrize(
    ("command", "passes"),
    [(["migrate", "--fix"], "-sroa -dce"), (["fmt"], "-passes=dce")],
    ids=["migrate", "fmt"],
)
@pytest.mark.parametrize("named", [0, 1], ids=["whole tree", "as under pre-commit"])
def test_a_definition_with_another_use_stays(here, files, command, passes, named):
    files = {name: text.replace("PASSES", passes) for name, text in files.items()}
    plant(here, files | {"pipelint.toml": ""})
    pipelint(*command, *list(files)[:named])
    assert contents(here, files) == files


# Every override and every caller is in view, so each gets the whole pipeline that it ran.
MAKEFILE = "F = -sroa\nall:\n\topt $(F) -dce a.ll\n"
REWRITTEN_TOGETHER = {
    "$(MAKE) F=": {"Makefile": MAKEFILE + "fast:\n\t$(MAKE) all F=-mem2reg\n"},
    "make F= in a script": {"Makefile": MAKEFILE, "a.sh": "make F=-mem2reg\n"},
    "subclass": {
        "base.py": RUN + 'class Base:\n    F = ["-sroa"]\n    def run(self):\n'
        '        subprocess.run(["opt", *self.F, "-dce", "a.ll"])\n',
        "fast.py": 'from base import Base\nclass Fast(Base):\n    F = ["-mem2reg"]\n',
    },
    "helper that appends a flag": {
        "lib.py": RUN + 'def run(words):\n    subprocess.run([*words, "-dce"])\n',
        "a.py": 'from lib import run\nrun(["opt", "-sroa", "a.ll"])\nrun(["opt", "-mem2reg", "b.ll"])\n',
    },
    "shell helper that appends a flag": {
        "lib.sh": 'run() { "$@" -dce; }\n',
        "a.sh": ". ./lib.sh\nrun opt -sroa a.ll\nrun opt -mem2reg b.ll\n",
    },
}


@cases(REWRITTEN_TOGETHER)
def test_a_pass_that_is_moved_runs_for_every_override_and_caller(here, files):
    plant(here, files)
    assert pipelint("migrate", "--from", "13", "--fix").exit_code == 0
    after = "".join(contents(here, files).values())
    assert sorted(re.findall(r"-passes=([\w,]+)", after)) == ["mem2reg,dce", "sroa,dce"]
    assert "-dce" not in after
    assert errors() == []


@cases({name: files for name, files in REWRITTEN_TOGETHER.items() if len(files) > 1})
def test_no_pass_is_moved_while_an_override_or_caller_is_not_among_the_files(here, files):
    plant(here, files | {"pipelint.toml": ""})
    for name in files:
        pipelint("migrate", "--from", "13", "--fix", name)
        assert contents(here, files) == files


# WORD reaches opt through a shell. Each project comes with the spelling that this shell needs.
THROUGH_A_SHELL = {
    '" ".join': (
        {
            "lib.py": RUN + 'def sh(words):\n    subprocess.run(" ".join(words), shell=True)\n',
            "a.py": 'from lib import sh\nsh(["opt", "WORD", "a.ll"])\n',
        }
    ),
    "eval": {"lib.sh": 'run() { eval "$@"; }\n', "a.sh": '. ./lib.sh\nrun opt "WORD" a.ll\n'},
    "add_custom_target": {
        "run.cmake": "function(run name)\n  add_custom_target(${name} COMMAND ${ARGN})\nendfunction()\n",
        "CMakeLists.txt": 'include(run.cmake)\nrun(a opt "WORD" a.ll)\n',
    },
}


@cases(THROUGH_A_SHELL)
@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        (["migrate", "--fix"], "-passes=sroa,licm", "-passes='sroa,loop-mssa(licm)'"),
        (["fmt"], "-passes=dce", "-passes='function(dce)'"),
    ],
    ids=["migrate", "fmt"],
)
def test_parentheses_are_quoted_for_the_shell_behind_a_helper(here, files, command, before, after):
    plant(here, {name: text.replace("WORD", before) for name, text in files.items()})
    pipelint(*command)
    assert contents(here, files) == {name: text.replace("WORD", after) for name, text in files.items()}
    assert errors() == []


def test_what_xargs_fills_in_is_unknown(here):
    plant(here, {"a.sh": "xargs -I{} opt -passes={} a.ll < passes.txt\n"})
    assert errors() == []
    assert [site["known"] for site in records("sites")] == ["none"]


TABLE = {
    "passes.py": 'NAMES = ["sroa", "instcombin", "dce"]\n',
    "a.py": RUN + 'from passes import NAMES\nsubprocess.run(["opt", *["-" + n for n in NAMES], "a.ll"])\n',
}


def test_flags_built_from_a_table_are_reported_once_with_the_code_to_write(here):
    plant(here, TABLE)
    [found] = records("check")
    assert (found["path"], found["rule"], found["fix"]) == ("a.py", "legacy-flag", None)
    assert '"-passes=" + ",".join(names)' in found["message"]
    assert pipelint("migrate", "--fix").exit_code == 1
    assert contents(here, TABLE) == TABLE
    assert "no catalog has `-instcombin`" in pipelint("migrate", "--fix", "--unsafe").stderr


@pytest.mark.parametrize(
    ("name", "release", "said"),
    [
        ("instcombin", "22", "no catalog has `-instcombin`"),
        ("constprop", "22", "`-constprop` has no port"),
        ("constprop", "12", "`-constprop` was removed in LLVM 12"),
    ],
)
def test_each_name_of_a_table_is_checked(here, name, release, said):
    plant(here, TABLE | {"passes.py": f'NAMES = ["sroa", "{name}", "dce"]\n'})
    assert said in pipelint("check", "--llvm", release).stdout


DOUBLINGS = "P=dce\n" + 'P="$P,$P"\n' * 60
BRANCHES = "P=dce\n" + "".join(
    f'if [ -n "$C{n}" ]; then P="$P,gvn"; else P="$P,sroa"; fi\n' for n in range(40)
)
USE = "opt -passes=$P a.ll\n"


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        pytest.param(
            {"a.sh": ". ./b.sh\n" + USE, "b.sh": ". ./a.sh\n"}, "`./b.sh` includes itself", id="include cycle"
        ),
        pytest.param(
            {"Makefile": "include a.mk\nall:\n\topt -passes=$(P) a.ll\n", "a.mk": "include Makefile\n"},
            "`a.mk` includes itself",
            id="cycle in Make",
        ),
        pytest.param({"a.sh": ". ./gone.sh\n" + USE}, "`./gone.sh` is not found", id="missing include"),
        pytest.param({"a.sh": BRANCHES + USE}, "more than 32 ways", id="40 branches"),
        pytest.param({"a.sh": DOUBLINGS + USE}, "100,000 characters", id="60 doublings"),
    ],
)
def test_bad_input_ends_as_an_unknown_with_its_reason(here, files, reason):
    plant(here, files)
    [site] = records("sites")
    assert site["known"] != "whole"
    assert reason in site["unknown"][0]["reason"]
    assert all(site["unknown"].count(unknown) == 1 for unknown in site["unknown"])
    assert errors() == []
