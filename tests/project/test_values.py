"""Words that are worked out before the tool sees them, and commands that are there to fail."""

import pytest

from tests.planting import plant
from tests.project.test_across_files import RUN, cases, contents, errors, pipelint, records

NEW, OLD = "opt -passes=mem2reg a.ll", "opt -mem2reg a.ll"
TRIED = RUN + f'r = subprocess.run("{NEW}", shell=True)\nif TEST:\n    subprocess.run("{OLD}", shell=True)\n'
CTEST = (
    "add_test(NAME a COMMAND opt -passes=none a.ll)\nset_tests_properties(WHICH PROPERTIES WILL_FAIL ON)\n"
)
VERSIONS = """#define OURS (LLVM_VERSION_MAJOR * 10000 + LLVM_VERSION_MINOR * 100)
#define OURS_17 170000
#define NEXT (LLVM_VERSION_MAJOR + 1)
#define LLVM_VERSION(a, b) (((a) << 8) | (b))
#define LLVM_VERSION_CODE LLVM_VERSION(LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR)
#define SAME (LLVM_VERSION_MAJOR)
#if LLVM_VERSION_MAJOR >= 17
#define PIPELINES 1
#else
#define PIPELINES 0
#endif
"""
SWITCHES = "".join(f"  --f{n}) f{n}=1 ;;\n" for n in range(40))
OPTIONS = f'ssa=0\nfor w in "$@"; do case $w in\n{SWITCHES}  --ssa) ssa=1 ;;\nesac; done\n'


def under(test):
    return {
        "a.cpp": f'#include "v.h"\n#if {test}\n#include "llvm-c/Transforms/Scalar.h"\n#endif\n',
        "v.h": VERSIONS,
    }


def unity(test):
    part = f"void f(LLVMPassManagerRef pm) {{\n#if {test}\n  LLVMAddGVNPass(pm);\n#endif\n}}\n"
    return {"part.cpp": part, "all.cpp": '#include "v.h"\n#include "part.cpp"\n', "v.h": VERSIONS}


def job(matrix, step):
    text = f"jobs:\n  a:\n    strategy:\n      matrix: {matrix}\n    steps:\n      - {step}\n"
    return {".github/workflows/ci.yml": text}


EACH = "run: opt-${{ matrix.llvm }} -mem2reg a.ll"
OWN = '#!/bin/sh\ncase $1 in -dce) P=dce ;; *) exit 2 ;; esac\nshift\nexec /usr/bin/opt -passes=$P "$@"\n'
SEARCHES = {
    "a loop": "for v in {22..14}; do command -v opt-$v >/dev/null && { OPT=opt-$v; break; }; done\n",
    "a list": "for OPT in opt-22 opt-14 opt; do if which $OPT >/dev/null; then break; fi; done\n",
    "branches": "if [ -x /usr/bin/opt-14 ]; then OPT=opt-14; else OPT=opt-22; fi\n",
    "a chain": "OPT=$(which opt-14 || which opt-22)\n",
}
SINCE_18 = "-passes=infer-alignment"
FAILS = "function(fails name)\nset_tests_properties(${name} PROPERTIES WILL_FAIL TRUE)\nendfunction()\n"
ADDS = (
    'function(add name)\ncmake_parse_arguments(A "BAD" "" "" ${ARGN})\n'
    "add_test(NAME t_${name} COMMAND opt ${A_UNPARSED_ARGUMENTS} a.ll)\n"
    "if(A_BAD)\nset_property(TEST t_${name} PROPERTY WILL_FAIL ON)\nendif()\nendfunction()\n"
)
LOOKING = (
    f"import shutil\n{RUN}def find():\n  for name in ['opt-14', 'opt-22']:\n"
    "    if path := shutil.which(name):\n      return path\n  raise OSError\n"
    "subprocess.run([find(), 'FLAG', 'a.ll'])\n"
)
EITHER = "if command -v opt-12 >/dev/null; then opt-12 -dce a.ll; else opt FLAG a.ll; fi\n"
TURNED_AWAY = (
    'P=unset\nif [ -n "$1" ]; then P=NAME; fi\nif [ "$P" = unset ]; then exit 1; fi\nopt -passes=$P a.ll\n'
)
BARE = "for f in a b; do\n  opt -dce $f.ll\ndone\n"
RIGHT = {
    "a search by a loop in Python": {"a.py": LOOKING.replace("FLAG", SINCE_18)},
    "other flags where a program is missing": {"a.sh": EITHER.replace("FLAG", "-mem2reg")},
    "a placeholder that is turned away": {"a.sh": TURNED_AWAY.replace("NAME", "sroa")},
    "a placeholder that is turned away in Python": {
        "a.py": f"{RUN}p = 'unset'\nif fast:\n  p = 'sroa'\nif not p != 'unset':\n  raise OSError\n"
        "subprocess.run(['opt', '-passes=' + p])\n"
    },
    "other flags where Python misses a program": {
        "a.py": f"import shutil\n{RUN}if not shutil.which('opt-17'):\n  subprocess.run(['opt', '-dce'])\n"
    },
    "a default that is turned away": {
        "a.sh": 'P=${1:-unset}\nif [ "$P" = unset ]; then exit 1; fi\nopt -passes=$P a.ll\n'
    },
    "a placeholder for an argument": {
        "a.py": f"import sys\n{RUN}p = 'unset'\nif sys.argv[1:]:\n  p = sys.argv[1]\nif p == 'unset':\n"
        "  sys.exit(1)\nsubprocess.run(['opt', '-passes=' + p])\n"
    },
    "a default that CMake turns away": {
        "CMakeLists.txt": 'set(P unset CACHE STRING "")\nif(P STREQUAL unset)\nmessage(FATAL_ERROR no)\n'
        "endif()\nexecute_process(COMMAND opt -passes=${P})\n"
    },
    "a function that returns for later releases": {
        "a.sh": "f() {\n  if [ $LLVM_VERSION -ge 16 ]; then return; fi\n  opt -dce a.ll\n}\nf\n"
    },
    "a placeholder that a case turns away": {
        "a.sh": "P=${1:-unset}\ncase $P in unset) exit 1 ;; esac\nopt -passes=$P a.ll\n"
    },
    "a placeholder that is asserted away": {
        "a.py": f"{RUN}p = 'sroa' if fast else 'unset'\nassert p != 'unset'\n"
        "subprocess.run(['opt', '-passes=' + p])\n"
    },
    **{
        f"a loop whose else does {what}": {
            "a.py": f"{RUN}p = 'none'\nfor a in words:\n  if a == 'fast':\n    p = 'sroa'\n    break\n"
            f"else:\n  {what}\nsubprocess.run(['opt', '-passes=' + p])\n"
        }
        for what in ("raise OSError", "p = 'dce'")
    },
    "a document in capitals": {"NOTES": f"Old recipe:\n{BARE}"},
    "a document with no ending": {"notes": f"We used to run this:\n{BARE}"},
    **{f"a search by {how}": {"a.sh": f"{text}$OPT {SINCE_18} a.ll\n"} for how, text in SEARCHES.items()},
    "a search in Python": {
        "a.py": f'import shutil\n{RUN}found = shutil.which("opt-14") or shutil.which("opt-22")\n'
        f'subprocess.run([found, "{SINCE_18}", "a.ll"])\n'
    },
    "a search among older releases": {"a.sh": "OPT=$(which opt-9 || which opt-10)\n$OPT -mem2reg a.ll\n"},
    "a function declares a test to fail": {
        "CMakeLists.txt": f"{FAILS}add_test(a opt -passes=none)\nforeach(t a)\nfails(${{t}})\nendforeach()\n"
    },
    "a function adds a test that fails": {"CMakeLists.txt": f"{ADDS}add(a -passes=none BAD)\nadd(b -O2)\n"},
    "a release that goes with a setting": job(
        "{include: [{llvm: 14, pm: old}, {llvm: 22, pm: new}]}",
        "if: matrix.pm == 'new'\n        run: opt-${{ matrix.llvm }} -passes='sroa<modify-cfg>' a.ll",
    ),
    "a macro that makes the code": under("LLVM_VERSION_CODE < LLVM_VERSION(12, 0)"),
    **{
        f"the project's own {path}": {"a.sh": f"{path} -dce a.ll\n", "tools/bin/opt": OWN}
        for path in ("tools/bin/opt", "./tools/bin/opt", "$ROOT/bin/opt")
    },
    "a matrix of older releases": job("{llvm: [12, '14']}", EACH),
    "a step for the older releases": job("{llvm: [12, 17]}", f"if: matrix.llvm < 13\n        {EACH}"),
    "a range": {"a.sh": 'for l in {0..3}; do opt -passes="default<O$l>" a.ll; done\n'},
    "a range that is not followed": {
        "a.sh": 'for l in {00..3..3}; do opt -passes="default<O$l>" a.ll; done\n'
    },
    "a long range": {"a.sh": "for n in {1..999999999}{1..99}; do opt -passes=p$n a.ll; done\n"},
    "a glob": {"a.sh": "for d in *; do opt -passes=$d a.ll; done\n"},
    "a glob in an array": {"a.sh": 'all=(loop-*)\nfor d in "${all[@]}"; do opt -passes=$d a.ll; done\n'},
    "a template of any ending": {"run.tmpl": "#!/bin/sh\nopt -passes=@PASSES@ a.ll\n"},
    "a counter": {"a.sh": 'l=-1\nwhile (( ++l < 4 )); do opt -passes="default<O$l>" a.ll; done\n'},
    "a counter of let": {"a.sh": 'l=-1\nlet ++l\nopt -passes="default<O$l>" a.ll\n'},
    "a fallback": {"a.sh": f"if ! {NEW}; then {OLD}; fi\n"},
    "a fallback on standard input": {"a.sh": "opt -passes=dce <a.ll || opt -dce <a.ll\n"},
    "a fallback in the other arm": {"a.sh": f"if {NEW}; then echo done; else {OLD}; fi\n"},
    "a fallback in Python": {"a.py": TRIED.replace("TEST", "r.returncode != 0")},
    "a test that is meant to fail": {"CMakeLists.txt": CTEST.replace("WHICH", "b a")},
    "the project's own opt": {
        "a.sh": "./opt -inline -dce a.tig\n",
        "opt": '#!/bin/sh\ntest "$1" = -inline\n',
    },
    "a version code": under("OURS < OURS_17"),
    "the version under another name": under("SAME < 17"),
    "other arithmetic on the version": under("NEXT < 18"),
    "a switch that the version sets": under("!PIPELINES"),
    "a file that is itself included": unity("!PIPELINES"),
    "a switch under a release test": {
        "a.sh": f"{OPTIONS}if [ $LLVM_VERSION -lt 13 ]; then if [[ $ssa -eq 1 ]]; then {OLD}; fi; fi\n"
    },
}
BROKEN = {
    "a search by a loop in Python": {"a.py": LOOKING.replace("FLAG", "-mem2reg")},
    "the same flags where a program is missing": {"a.sh": EITHER.replace("FLAG", "-dce")},
    "a release that is looked for": {"a.sh": "if command -v opt-17; then opt-17 -dce a.ll; fi\n"},
    "a release that Python looks for": {
        "a.py": f"import shutil\n{RUN}if opt := shutil.which('opt-17'):\n  subprocess.run([opt, '-dce'])\n"
    },
    "a job that exits in the background": {
        "a.sh": TURNED_AWAY.replace("NAME", "dce").replace("1; fi", "1; fi &")
    },
    "a function that is run in the background": {"a.sh": "P=gnv\nf() { P=gvn; }\nf &\nopt -passes=$P a.ll\n"},
    "a template that is filled from a table": {
        "a.py": 'import os\nos.system("opt -passes=gnv {f}".format(**locals()))\n'
    },
    "a name in such a table": {
        "a.py": 'import os\nos.system("opt -passes={p} a.ll".format_map({"p": "gnv"}))\n'
    },
    "a search that gives up": {
        "a.py": f"import shutil\n{RUN}for o in ('opt-22', 'opt'):\n  if shutil.which(o):\n    break\n"
        "else:\n  raise OSError\nsubprocess.run([o, '-passes=gnv'])\n"
    },
    "a name beside a placeholder": {"a.sh": TURNED_AWAY.replace("NAME", "simplify-cfg")},
    "a script with no ending and no first line": {"compile": BARE},
    "such a script as Windows saves it": {"compile": "\ufeff" + BARE.replace("\n", "\r\n").rstrip()},
    **{f"a search by {how}": {"a.sh": f"{text}$OPT -mem2reg a.ll\n"} for how, text in SEARCHES.items()},
    "each release that is installed": {
        "a.sh": f"for v in 14 22; do which opt-$v >/dev/null || continue; opt-$v {SINCE_18} a.ll; done\n"
    },
    "a matrix with an older release": job("{llvm: [14, 22]}", EACH.replace("-mem2reg", SINCE_18)),
    "a function adds another test that fails": {
        "CMakeLists.txt": f"{ADDS}add(a -O2 BAD)\nadd(b -passes=none)\n"
    },
    "a matrix with a newer release": job("{llvm: [12, 17]}", EACH),
    "a release that the matrix includes": job("{llvm: [12], include: [{llvm: 17}]}", EACH),
    "a macro that makes the code": under("LLVM_VERSION_CODE >= LLVM_VERSION(12, 0)"),
    "another opt than the project's": {"a.sh": "build/llvm/opt -dce a.ll\n", "tools/bin/opt": OWN},
    "a failure that shows the version": {"a.sh": f"if ! {OLD}; then opt --version; fi\n"},
    "a failure that is looked into": {"a.sh": f"if ! {OLD}; then {NEW}; exit 1; fi\n"},
    "the status of a pipe": {"a.sh": f"if {NEW} | grep -q alloca; then :; else {OLD}; fi\n"},
    "a success among other tests": {"a.py": TRIED.replace("TEST", "ready and not r.returncode")},
    "a test that the failing one needs": {
        "CMakeLists.txt": CTEST.replace("WHICH", "b").replace(" ON", " ON DEPENDS a")
    },
    "a matrix that is not all known": job("{llvm: [12, latest]}", EACH),
    "a range": {"a.sh": 'for l in {2..4}; do opt -passes="default<O$l>" a.ll; done\n'},
    "flags in braces": {"a.sh": "opt -{mem2reg,dce} a.ll\n"},
    "a quoted star": {"a.sh": "for d in '*'; do opt -passes=$d a.ll; done\n"},
    "what follows a success": {"a.sh": f"if {NEW}; then {OLD}; fi\n"},
    "a failure that is only told": {"a.sh": f"if ! {OLD}; then echo failed; fi\n"},
    "what follows a success in Python": {"a.py": TRIED.replace("TEST", "not r.returncode")},
    "another test is meant to fail": {"CMakeLists.txt": CTEST.replace("WHICH", "b")},
    "a wrapper named opt": {
        "a.sh": "bin/opt -mem2reg a.ll\n",
        "bin/opt": '#!/bin/sh\nexec /usr/bin/opt "$@"\n',
    },
    "cmake -E chdir": {
        "CMakeLists.txt": "add_custom_target(p ${CMAKE_COMMAND} -E chdir ${D} opt -sroa a.ll)\n"
    },
    "a version code": under("OURS >= OURS_17"),
    "a file that is itself included": unity("PIPELINES"),
    "a switch behind many others": {"a.sh": f"{OPTIONS}if [[ $ssa -eq 1 ]]; then {OLD}; fi\n"},
}


@cases(RIGHT)
def test_there_is_no_error(here, files):
    plant(here, files)
    assert errors() == []


@cases(BROKEN)
def test_there_is_an_error(here, files):
    plant(here, files)
    assert [path for path, _ in errors()] == [next(iter(files))]


@pytest.mark.parametrize(
    "files",
    [
        BROKEN["flags in braces"],
        RIGHT["a fallback"],
        {"a.sh": "bin/opt -mem2reg a.ll\n", "bin/opt": '#!/bin/sh\nexec /usr/bin/opt -dce "$@"\n'},
    ],
    ids=["braces", "a fallback", "a wrapper that adds a flag"],
)
def test_it_is_not_rewritten(here, files):
    plant(here, files)
    pipelint("migrate", "--fix")
    assert contents(here, files) == files


@pytest.mark.parametrize("command", ["check", "migrate"])
@pytest.mark.parametrize(
    "files",
    [job("{llvm: [14, 18, 22]}", EACH), *(BROKEN[f"a search by {how}"] for how in SEARCHES)],
    ids=["a matrix", *SEARCHES],
)
def test_one_rewrite_suits_all_releases(here, files, command):
    plant(here, files)
    pipelint(command, "--fix")
    assert contents(here, files) == {n: t.replace("-mem2reg", "-passes=mem2reg") for n, t in files.items()}


@pytest.mark.parametrize(
    "files",
    [
        job("{llvm: [9, 22]}", EACH.replace("-mem2reg", "-instnamer")),
        {"a.sh": "OPT=$(which opt-9 || which opt-22)\n$OPT -instnamer a.ll\n"},
        {"a.sh": "OPT=$(which opt-9 || which opt)\n$OPT -instnamer a.ll\n"},
    ],
    ids=["a matrix", "a search", "a search with a plain name"],
)
def test_a_rewrite_must_not_break_a_release_that_is_named(here, files):
    plant(here, files)
    pipelint("check", "--fix")
    assert "may also be of LLVM 9, where the new text fails" in pipelint("migrate", "--fix").output
    assert contents(here, files) == files


def test_an_own_opt_that_is_not_followed_is_listed(here):
    plant(here, {"a.sh": "./opt -passes=none a.ll\n", "opt": '#!/bin/sh\nexec "$REAL" "$@"\n'})
    assert [(site["path"], site["known"]) for site in records("sites")] == [("a.sh", "none")]


def test_a_loop_over_files_keeps_its_safe_fix(here):
    plant(here, {"a.sh": "for f in *.ll {a,b}.bc; do opt -mem2reg $f -o $f.bc; done\n"})
    assert {site["known"] for site in records("sites")} == {"whole"}
    pipelint("migrate", "--fix")
    assert "opt -passes=mem2reg $f" in (here / "a.sh").read_text()
