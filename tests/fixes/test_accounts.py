"""Every use is accounted for, or the fix is not safe."""

import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipelint.index import tree
from tests.planting import plant
from tests.project.test_across_files import RUN, cases, contents, pipelint, records

SHELL = {"env.sh": 'NAME="-mem2reg -dce"\n', "run.sh": ". ./env.sh\nopt $NAME in.ll\n"}
MAKE = {"env.mk": "NAME = -mem2reg -dce\n", "Makefile": "include env.mk\nall:\n\topt $(NAME) in.ll\n"}
CMAKE = {
    "env.cmake": "set(NAME -mem2reg -dce)\n",
    "CMakeLists.txt": "include(env.cmake)\nadd_custom_target(o COMMAND opt ${NAME} in.ll)\n",
}
PYTHON = {
    "env.py": 'NAME = ["-mem2reg", "-dce"]\n',
    "run.py": RUN + 'from env import NAME\nsubprocess.run(["opt", *NAME, "in.ll"])\n',
}
# Each project, with ways in which a second command can spell a use of its definition.
USES = [
    (SHELL, [". ./env.sh; opt $NAME -gvn in.ll", "opt ${NAME} -gvn in.ll", "opt $(grep NAME env.sh) -gvn"]),
    (MAKE, ["opt $(NAME) -gvn in.ll", "opt ${NAME} -gvn in.ll"]),
    (CMAKE, ["opt ${NAME} -gvn in.ll", "opt @NAME@ -gvn in.ll"]),
    (PYTHON, ["python3 -c 'import env; go(env.NAME)'", "opt $(python3 -c 'print(*m.NAME)') -gvn in.ll"]),
]
# Each kind of file, with how it holds a command.
KINDS = {
    "justfile": "all:\n    {}\n",
    "meson.build": 'run_command("sh", "-c", "{}")\n',
    "BUILD.bazel": 'genrule(name = "a", cmd = "{}")\n',
    "Jenkinsfile": 'sh "{}"\n',
    "tasks.json": '{{"command": "{}"}}\n',
    "tox.ini": "[testenv]\ncommands = {}\n",
    "Run.java": 'class Run {{ String c = "{}"; }}\n',
    "run.c": 'int main() {{ return system("{}"); }}\n',
    "run.rs": 'fn main() {{ sh("{}"); }}\n',
    "other.py": 'queue("{}")\n',
    "other.sh": 'ssh host "{}"\n',
    "later.sh": "cat <<'END' | batch\n{}\nEND\n",
    "job.yml": 'job:\n  cmds: ["{}"]\n',
    "noshebang": "{}\n",
    "run.ps1": "{}\n",
    "run.tmpl.in": "{}\n",
    "commands.txt": "{}\n",
    "test.ll": '; RUN: queue "{}"\n',
}
PLACES = ["", "deep/er/", "ignored/", "nested/"]


def named(files, name):
    return {path: text.replace("NAME", name) for path, text in files.items()}


def is_rewritten(root, files, *words):
    pipelint(*(words or ("migrate", "--fix")))
    return contents(root, files) != files


@pytest.mark.filterwarnings("ignore:The recursion limit will not be reset")
@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(USES).flatmap(lambda uses: st.tuples(st.just(uses[0]), st.sampled_from(uses[1]))),
    st.sampled_from(sorted(KINDS)),
    st.sampled_from(PLACES),
    st.sampled_from(["P", "PASSES", "flags", "my_list2"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([("migrate", "--fix"), ("check", "--fix")]),
)
def test_a_second_use_in_a_file_of_any_kind_is_never_safe(here, project, kind, place, name, newline, command):
    for old in here.iterdir():
        shutil.rmtree(old) if old.is_dir() else old.unlink()
    files, use = named(project[0], name), project[1].replace("NAME", name)
    second = {place + kind: KINDS[kind].format(use).replace("\n", newline)}
    plant(here, {**files, **second, ".git/HEAD": "", "nested/.git/HEAD": "", ".gitignore": "ignored/\n"})
    assert not is_rewritten(here, files, *command)


@pytest.mark.parametrize("project", [SHELL, MAKE, CMAKE, PYTHON], ids=["shell", "Make", "CMake", "Python"])
@pytest.mark.parametrize(
    "other",
    [
        {},
        {"README.md": "Set `passes` as you like. The passes run in order.\n"},
        {"notes.sh": "# $passes is set in env.sh\n"},
        {"a.c": "/* uses $passes */\nint passes = 2;\n"},
        {"own.sh": 'passes=2\necho "Made $passes passes"\nseq $passes\n'},
        {"say.sh": 'echo "All passes have run"\n'},
        {"t.ll": "; RUN: opt -passes=dce %s\n@passes = global i32 0\n"},
        {".mypy_cache/CACHEDIR.TAG": "", ".mypy_cache/env.json": '{"env.passes": 1}'},
        {"paths.sh": "ls lib/passes passes/ passes.txt\n", "passes.txt": "a"},
    ],
    ids=lambda files: "".join(files),
)
def test_what_cannot_be_a_use_leaves_the_fix_safe(here, project, other):
    files = named(project, "passes")
    plant(here, files | other)
    assert is_rewritten(here, files)


CALLED = RUN + 'def tidy(f, more=[]):\n    subprocess.run(["opt", "-mem2reg", *more, f])\ntidy("a.ll")\n'
ONE = "all:\n\topt $(P) a.ll\n"
PRINTED = RUN + 'c = ["opt", "-mem2reg", "a.ll"]\nsubprocess.run(c)\n'
MANAGER = """void f(LLVMModuleRef m) {{
  LLVMPassManagerRef pm = LLVMCreatePassManager();
  LLVMAddReassociatePass(pm);
{}
  LLVMRunPassManager(pm, m);
}}
"""
# Each with a part of the reason that is given.
UNSAFE = {
    "the use is named": (
        named(SHELL, "P") | {"justfile": "a:\n    opt $P -gvn\n"},
        "`P` is also named on line 2 of justfile",
    ),
    "an outer project": (
        {"lib/pipelint.toml": "", "lib/a.sh": "P=-dce\nopt $P a.ll\n", "justfile": "opt $P -gvn\n"},
        "line 1 of ../justfile",
    ),
    "a caller that is not read": ({"t.py": CALLED, "a.sh": "python -c 'import t; t.tidy(1, 2)'\n"}, "`tidy`"),
    "a flag that is set elsewhere": (
        {"Makefile": "P = -S\nall:\n\topt -dce $(P) a.ll\n", "justfile": "a:\n    make P=-gvn\n"},
        "`P` is also named",
    ),
    "only added to, in a shell": ({"a.sh": 'P+=" -dce"\nopt $P a.ll\n'}, "not known"),
    "only added to, in Make": ({"Makefile": "P += -dce\n" + ONE}, "not known"),
    "left empty": ({"Makefile": "P =\nall:\n\topt -dce $(P) a.ll\n"}, "not known"),
    "set -a": ({"a.sh": "set -a\nP=-dce\nopt $P a.ll\n"}, "`set -a` on line 1"),
    "eval": ({"a.sh": 'P=-dce\nopt $P a.ll\neval "echo \\$$1"\n'}, "`eval` on line 3"),
    "a bare export": ({"Makefile": "P = -dce\nexport\n" + ONE}, "`export` on line 2"),
    "a rule that prints any variable": ({"Makefile": f"P = -dce\n{ONE}p-%:\n\t@echo $($*)\n"}, "line 5"),
    "locals()": ({"a.py": PRINTED + "show(locals())\n"}, "`locals()` on line 4"),
    "a manager in a function that includes code": (
        {"a.c": MANAGER.format('#include "more.inc"'), "more.inc": "extra(pm);\n"},
        "`#include` in its function",
    ),
    "standard output": ({"a.py": PRINTED + 'print(" ".join(c))\n'}, "is printed on line 4"),
    "a variable that is spelled as a word": (
        {"a.sh": 'Pass=-dce\nopt $Pass a.ll\necho "$Pass"\n'},
        "printed",
    ),
    "CMake's output": (
        {"a.cmake": "set(F -dce)\nexecute_process(COMMAND opt ${F} a.ll)\nmessage(STATUS ${F})\n"},
        "is printed on line 3",
    ),
    "text that a later shell may expand": ({"a.sh": "P=-dce\nopt $P a.ll\nqueue '$P'\n"}, "line 3"),
    "a script that reads the file's text": (
        named(SHELL, "P") | {"b.sh": "opt $(sed 's/.*=//' env.sh) -gvn a.ll\n"},
        "`sed` of env.sh on line 1 of b.sh",
    ),
    "a function that its caller names": ({"a.sh": 'f() { opt -dce "$@"; }\nf a.ll\n"$@"\n'}, "line 3"),
    "a computed include": (
        named(SHELL, "P") | {"b.sh": '. "$1"\nfor v in $2; do opt ${!v} -gvn a.ll; done\n'},
        "line 2 of b.sh",
    ),
    "a module that is looked into": (
        named(PYTHON, "P") | {"b.py": "import env\ngo(getattr(env, input()))\n"},
        "`getattr` on line 2 of b.py",
    ),
    "the headings of -analyze": ({"a.sh": "opt -analyze -loops a.ll | tail -n +2\n"}, "headings"),
    "a test of these headings": (
        {"a.ll": "; RUN: opt -analyze -loops %s | FileCheck %s\n; CHECK: Printing analysis\n"},
        "headings",
    ),
}
SAFE = {
    "a list that starts empty": {"Makefile": "P :=\nP += -dce\n" + ONE},
    "an array that starts empty": {"a.sh": 'p=()\np+=(-dce)\nopt "${p[@]}" a.ll\n'},
    "a manager": {"a.c": MANAGER.format("")},
    "a helper with no other caller": {"t.py": CALLED},
    "a message": {"a.py": PRINTED + 'print("Running", " ".join(c))\n'},
    "a name that is computed and known": {"Makefile": "N = P\nP = -dce\nall:\n\topt $($(N)) a.ll\n"},
    "a computed name that cannot be it": {"Makefile": f"P = -dce\n{ONE}define T\n$$($(1)_SIZE)\nendef\n"},
    "two defaults of one name": {"Makefile": "P ?= -dce\n" + ONE, "b/Makefile": "P ?= -gvn\n" + ONE},
    "a test of an analysis": {"a.ll": "; RUN: opt -analyze -loops %s | FileCheck %s\n; CHECK: Loop\n"},
}


@cases(UNSAFE)
def test_the_fix_waits_for_unsafe_and_says_why(here, files):
    files, reason = files
    plant(here, files)
    said = [found["message"] for found in records("migrate")["findings"] if found["rule"] == "unsafe-rewrite"]
    assert any(reason in message for message in said), said
    assert not any(found["fix"]["safe"] for found in records("check") if found["fix"])
    assert not is_rewritten(here, files)
    assert not is_rewritten(here, files, "check", "--fix")
    assert is_rewritten(here, files, "migrate", "--fix", "--unsafe")


@cases(SAFE)
def test_a_fix_that_is_plainly_right_stays_safe(here, files):
    plant(here, files)
    assert records("migrate")["need_unsafe"] == 0
    assert is_rewritten(here, files)


SHARED = RUN + 'P = "-mem2reg"\nsubprocess.run(["opt", P, "a.ll"])\n'
CAUGHT = (
    RUN + 'p = "-dce" if fast else "-S"\nBLOCK\n  if p == "-dce":\n    raise OSError\nHANDLER'
    'subprocess.run(["opt", "-mem2reg", p, "a.ll"])\n'
)
SETS = "function(g out)\nset(${out} -dce PARENT_SCOPE)\nendfunction()\nset(E)\n"
HELD = {
    **{
        f"a field such as {text}": {"a.py": f"{SHARED}log.write({text})\n"}
        for text in ('"{:>9}".format(P)', '"{p!r}".format(p=P)', '"%9s" % P', "template.format(P)")
    },
    "the first of two tables for a template": {
        "a.py": SHARED + 'log.write("{p} {q}".format(**{"p": P}, **more))\n'
    },
    "an item in a field": {
        "a.py": RUN + 'P = ["-sroa", "-dce"]\nsubprocess.run(["opt", *P])\nlog.write("{0[1]}".format(P))\n'
    },
    "a key that is spelled again": {
        "a.py": RUN + 'D = {"-dce": "a"}\nfor k in D:\n  subprocess.run(["opt", k])\nprint(D["-dce"])\n'
    },
    "a field of a dataclass that is written out": {
        "a.py": RUN + '@dataclass\nclass K:\n  p: str = "-dce"\nk = K()\nsubprocess.run(["opt", k.p])\n'
        "save(asdict(k))\n"
    },
    "an error that is caught": {
        "a.py": CAUGHT.replace("BLOCK", "try:").replace("HANDLER", "except OSError:\n  pass\n")
    },
    "an error that is suppressed": {
        "a.py": CAUGHT.replace("BLOCK", "with suppress(OSError):").replace("HANDLER", "")
    },
    **{
        f"cmake_language({how})": {
            "CMakeLists.txt": f"{SETS}cmake_language({how})\nexecute_process(COMMAND opt -sroa ${{E}} a.ll)\n"
        }
        for how in ("CALL g E", "CALL ${name} E", 'EVAL CODE "g(E)"')
    },
    "a function that counts its arguments": {
        "a.sh": 'r() { if [ $# -lt 3 ]; then return 1; fi; opt "$@"; }\nr -mem2reg -dce a.ll\n'
    },
    "a CMake function that counts them": {
        "CMakeLists.txt": "function(r)\nif(ARGC LESS 2)\nmessage(FATAL_ERROR no)\nendif()\n"
        "execute_process(COMMAND opt ${ARGN} a.ll)\nendfunction()\nr(-mem2reg -dce)\n"
    },
    "the only item of an insertion": {
        "CMakeLists.txt": "set(P -mem2reg)\nlist(INSERT P 1 -dce)\nexecute_process(COMMAND opt ${P} a.ll)\n"
    },
    "a function that runs in the background": {
        "a.sh": 'P=(-mem2reg)\nf() { P+=(-gvn); opt "${P[@]}" a.ll; }\nf &\nopt "${P[@]}" b.ll\n'
    },
    **{
        f"a function that is named like a printer and does {what}": {
            "a.py": f'{RUN}def debug(c):\n  {what}\nc = ["opt", "-mem2reg"]\ndebug(c)\nsubprocess.run(c)\n'
        }
        for what in ('c.append("-gvn")', 'subprocess.run(c + ["-gvn"])')
    },
    "a key of a table that is loaded": {"a.py": f"{SHARED}log.write(json.load(f).get(P))\n"},
    "a key that the arguments choose": {
        "a.sh": 'declare -A C=([-dce]=a)\nfor k in "${!C[@]}"; do opt $k a.ll; done\ntouch "${C[$1]}"\n'
    },
    **{
        f"an enum that is read as {lookup}": {
            "a.py": f'{RUN}class E(Enum):\n  A = "-dce"\nsubprocess.run(["opt", E.A.value])\n',
            "b.py": f"from a import E\nqueue({lookup})\n",
        }
        for lookup in ("E(word)", "E[word]")
    },
    **{
        f"a block that also runs after {leaving}": {
            "a.py": f"import os, sys\ndef r(x):\n  try:\n    if x:\n      {leaving}\n  finally:\n"
            '    os.system(f"opt -mem2reg {x} a.ll")\nr("-gvn" if fast else "")\n'
        }
        for leaving in ("return", "sys.exit(0)")
    },
    "an item at a computed position": {
        "a.py": RUN + 'c = ["opt", "-mem2reg", "-dce", "-o", "o.bc", "a.ll"]\nc.insert(4 - 1, "-S")\n'
        "subprocess.run(c)\n"
    },
    "a default that grows from call to call": {
        "a.py": RUN
        + 'def r(p=["-sroa"]):\n  p.append("-dce")\n  subprocess.run(["opt", *p, "a.ll"])\nr()\nr()\n'
    },
    "an alias that adds a flag": {"a.sh": 'alias opt="opt -gvn"\nopt -mem2reg a.ll\n'},
    "a caller behind a computed include": {
        "lib.sh": 'ssa() { opt -mem2reg -S "$@"; }\nssa in.ll\n',
        "t.sh": "f=lib\n. ./$f.sh\nssa -gvn in.ll\n",
    },
    "a decorator that adds to the result": {
        "a.py": RUN
        + '@more\ndef passes():\n    return ["-mem2reg"]\nsubprocess.run(["opt", *passes(), "a.ll"])\n'
    },
    "a decorator that adds an argument": {
        "a.py": RUN + '@more\ndef f(*a):\n    subprocess.run(["opt", "-mem2reg", *a, "a.ll"])\nf()\n'
    },
}


@cases(HELD)
def test_flags_that_come_by_another_way_hold_the_fix_back(here, files):
    plant(here, files)
    assert not is_rewritten(here, files)
    assert not is_rewritten(here, files, "check", "--fix")


def test_a_variable_that_must_be_set_is_not_emptied(here):
    plant(here, {"a.sh": 'X=-dce\n: "${X:?}"\nopt -mem2reg $X a.ll\n'})
    pipelint("migrate", "--fix")
    assert (here / "a.sh").read_text().startswith("X=-dce\n:")


NOT_HELD = {
    "another field has a format": {
        "a.py": 'import os\nP = "-dce"\nos.system("opt %s -o %03d.bc a" % (P, n))\n'
    },
    "a function asks if it has arguments": {
        "a.sh": 'r() { [ $# -eq 0 ] && return; opt "$@"; }\nr -mem2reg -dce a.ll\n'
    },
    "a key is read by itself": {
        "a.py": RUN + 'D = {"-dce": "a.ll"}\nfor k in D:\n  subprocess.run(["opt", k, D[k]])\n'
    },
}


@cases(NOT_HELD)
def test_a_use_that_the_fix_leaves_alone_does_not_hold_it_back(here, files):
    plant(here, files)
    assert is_rewritten(here, files)


def test_a_neighbour_with_the_same_names_is_told_apart(here):
    files = {f"{folder}/{path}": text for folder in "ab" for path, text in named(SHELL, "P").items()}
    plant(here, files | {"a/run.sh": '. "$(dirname "$0")/env.sh"\nopt $P -gvn in.ll\n'})
    assert records("migrate", "b")["safe"] == 1


def test_fmt_is_planned_as_any_other_fix(here):
    files = {"a.sh": 'P=sroa\nopt -passes="$P" a.ll\n', "justfile": "a:\n    . ./a.sh; opt -$P a.ll\n"}
    plant(here, files)
    assert not is_rewritten(here, files, "fmt")
    (here / "justfile").write_text("")
    assert is_rewritten(here, {"a.sh": files["a.sh"]}, "fmt")


def test_a_tree_past_the_limit_makes_a_shared_fix_unsafe(here, monkeypatch):
    monkeypatch.setattr(tree, "MOST_FILES", 1)
    plant(here, named(SHELL, "P") | {"own.sh": "opt -dce a.ll\n"})
    result = records("migrate")
    assert (result["safe"], result["need_unsafe"]) == (1, 1)
    assert "cannot be searched" in result["findings"][0]["message"]


def test_a_script_that_is_saved_as_utf_16_is_searched(here):
    plant(here, files := named(SHELL, "P"))
    (here / "a.ps1").write_bytes("bash -c '. ./env.sh; opt $P -gvn'\n".encode("utf-16"))
    assert not is_rewritten(here, files)
