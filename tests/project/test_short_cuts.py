"""Most of a project is never evaluated. What is left out must hide no finding, and no use of a pass."""

import pytest

from pipelint import languages
from pipelint.cli import visits
from tests.planting import plant
from tests.project.test_across_files import RUN, cases, contents, errors, pipelint, records
from tests.scanning import commands

# `-licm` is no sign of a tool, so the first file of each project is reached only by way of the others.
WRAPPER = '#!/bin/sh\nopt "$@"\n'
TOOL = RUN + (
    "class Tool:\n"
    '    passes = ["-passes=dce"]\n'
    "    def go(self):\n"
    '        subprocess.run(["opt", *self.passes, "a.ll"])\n'
)
REACHED = {
    "recipe": {"Makefile": "all:\n\t./wrap.sh -licm a.ll\n", "wrap.sh": WRAPPER},
    "recipe with a variable": {"Makefile": "W = ./wrap.sh\nall:\n\t$(W) -licm a.ll\n", "wrap.sh": WRAPPER},
    "CI step": {
        ".github/workflows/ci.yml": "jobs:\n  a:\n    steps:\n      - run: ./wrap.sh -licm a.ll\n",
        "wrap.sh": WRAPPER,
    },
    "two scripts deep": {
        "a.sh": "./outer -licm a.ll\n",
        "outer": '#!/bin/sh\n./wrap.sh "$@"\n',
        "wrap.sh": WRAPPER,
    },
    "exported tool": {
        "run.sh": "#!/bin/sh\n$X -licm a.ll\n",
        "Makefile": "export X = opt\nall:\n\t./run.sh\n",
    },
    "make in a script": {"a.sh": "make F=-licm\n", "Makefile": "F = -passes=dce\nall:\n\topt $(F) a.ll\n"},
    "make in its own Makefile": {
        "Makefile": "F = -passes=dce\nslow:\n\t$(MAKE) all F=-licm\nall:\n\topt $(F) a.ll\n"
    },
    "make in a Makefile that its own starts": {
        "sub/Makefile": "all:\n\t$(MAKE) -C .. all F=-licm\n$(info $(FLAGS))\n",
        "Makefile": "F = -passes=dce\nall:\n\topt $(F) a.ll\nsub:\n\t$(MAKE) -C sub FLAGS=-O2\n",
    },
    "a Makefile whose command needs the setting": {
        "a.sh": "make F=-licm\n",
        "Makefile": "F :=\nall:\n\t$(if $(F),opt $(F) a.ll)\n",
    },
    "a helper that runs the words": {
        "a.py": 'from b import run\nrun([OPT, src, "-licm", "-o", dst])\n',
        "b.py": RUN + "def run(words):\n    subprocess.run(words)\n",
    },
    "a helper that runs a string": {
        "a.py": 'from b import run\nrun(f"opt {src} -licm -o {dst}")\n',
        "b.py": RUN + "def run(line):\n    subprocess.run(line, shell=True)\n",
    },
    "sourced tool": {"a.sh": ". ./tools.sh\n$X -licm a.ll\n", "tools.sh": "X=opt\n"},
    "CMake module by a variable": {
        "CMakeLists.txt": "set(M Tools)\ninclude(${M})\nexecute_process(COMMAND ${X} -licm a.ll)\n",
        "cmake/Tools.cmake": "set(X opt)\n",
    },
    "program that imports the tool": {
        "a.sh": "python3 main.py -licm\n. ./tools.sh\n",
        "tools.sh": "X=opt\n",
        "main.py": "import sys\nfrom tool import go\ngo(sys.argv[1:])\n",
        "tool.py": RUN + 'def go(flags):\n    subprocess.run(["opt", *flags, "a.ll"])\n',
    },
    "subclass": {
        "b.py": 'from tool import Tool\nclass Mine(Tool):\n    passes = ["-licm"]\n',
        "tool.py": TOOL,
    },
    "subclass of a class that is in use": {
        "b.py": 'from tool import Tool\nclass Mine(Tool):\n    passes = ["-licm"]\n',
        "tool.py": TOOL + "Tool().go()\n",
    },
    "attribute set from outside": {
        "b.py": 'from tool import Tool\ndef f():\n    t = Tool()\n    t.passes = ["-licm"]\n    t.go()\n',
        "tool.py": TOOL,
    },
    "lone operand beside a pipe": {
        "b.py": 'from tool import go_on\ngo_on("-licm")\n',
        "tool.py": RUN + 'def go_on(x):\n    subprocess.run(["opt", x, "-o", "b.bc"], stdin=f)\n',
    },
    "what a call gives, after repeats of the helper": {
        "choice.py": 'def later():\n    return ["-licm"]\n',
        "a.py": RUN
        + "import choice\n"
        + "def start(cmd):\n    subprocess.run(cmd)\n"
        + 'def inner(x):\n    start(["opt", "a.ll"] + x)\n'
        + "def outer(x):\n    inner(x) if opt else inner(x)\n"
        + "outer(one)\nouter(two)\nouter(choice.later())\n",
    },
}


@cases(REACHED)
def test_a_flag_is_found_in_a_file_that_names_no_tool(here, files):
    plant(here, files)
    assert errors() == [(next(iter(files)), "legacy-flag")]


MAKEFILE = "F = -sroa -dce\nall:\n\topt $(F) a.ll\nother:\n\t{}\n"
LISTFILE = "set(F -sroa -dce)\nexecute_process(COMMAND opt ${{F}} a.ll)\n{}\n"
SCRIPT = 'F="-sroa -dce"\nopt $F a.ll\n{}\n'
FILES = " ".join(f"f{n}.c" for n in range(40))


@pytest.mark.parametrize(
    ("name", "template", "line", "is_fixed"),
    [
        ("Makefile", MAKEFILE, "other-tool $(F) b.ll", False),
        ("Makefile", MAKEFILE, 'echo "running with $(F)"', True),
        ("Makefile", MAKEFILE, "echo $(F) " + "$$(" * 200 + ")" * 200, False),
        ("CMakeLists.txt", LISTFILE, "target_compile_options(a PRIVATE ${F})", False),
        ("CMakeLists.txt", LISTFILE, "set(N F)\ntarget_compile_options(a PRIVATE ${${N}})", False),
        ("CMakeLists.txt", LISTFILE, "message(STATUS ${F})", True),
        ("CMakeLists.txt", LISTFILE, 'message(STATUS "running with ${F}")', True),
        ("a.sh", SCRIPT, "mkdir $F", False),
        ("a.sh", SCRIPT, "mkdir '$F'", True),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_command_that_is_no_site_still_counts_as_a_use(here, name, template, line, is_fixed):
    text = template.format(line)
    plant(here, {name: text})
    assert [bool(found["fix"]) for found in records("check")] == [is_fixed]
    pipelint("migrate", "--fix", "--unsafe")
    assert ("-sroa -dce" not in contents(here, [name])[name]) == is_fixed


STEP = "jobs:\n  a:\n    steps:\n      - run: ./run.sh\n      - run: source flags.sh; other-tool $F\n"
EXTRA = RUN + (
    "class Tool:\n"
    "    extra = []\n"
    "    def go(self):\n"
    '        subprocess.run(["opt", "-sroa", *self.extra, "a.ll"])\n'
)
WITH_EXTRA = "EXTRA =\nall:\n\topt -sroa $(EXTRA) a.ll\n"
# Each has a second use of the flags, or a second value of the command, that a fix would spoil.
FAR_USES = {
    "a CI step that sources the flags": {
        "flags.sh": 'F="-sroa -gvn"\n',
        "run.sh": ". ./flags.sh\nopt $F a.ll\n",
        ".github/workflows/ci.yml": STEP,
    },
    "a name that a long loop computes": {
        "CMakeLists.txt": "set(F_f39.c -sroa -gvn)\nadd_custom_target(x COMMAND opt ${F_f39.c} a.ll)\n"
        f"foreach(f {FILES})\n  add_custom_target(t COMMAND other-tool ${{F_${{f}}}})\nendforeach()\n"
    },
    "a subclass of an alias": {
        "tool.py": EXTRA,
        "b.py": 'from tool import Tool as Base\nclass Mine (Base):\n    extra = ["-gvn"]\n',
    },
    "a method that a subclass overrides": {
        "tool.py": EXTRA.replace("extra = []", "def extra(self): return []").replace(".extra,", ".extra(),"),
        "b.py": 'from tool import Tool\nclass Mine(Tool):\n    def extra(self): return ["-gvn"]\n',
    },
    "an attribute among several targets": {
        "tool.py": EXTRA,
        "b.py": 'from tool import Tool\nt = Tool()\nt.extra, n = ["-gvn"], 1\nt.go()\n',
    },
    "an arm that a switch turns off": {
        "a.sh": "OLD=0\nfor p in -sroa -dce -gvn; do\n"
        'if [ "$OLD" = 1 ]; then other-tool $p; else opt $p a.ll; fi\ndone\n'
    },
    "make after cd": {"sub/Makefile": WITH_EXTRA, "Makefile": "all:\n\tcd sub && $(MAKE) EXTRA=-gvn\n"},
    "make after two cds": {"a/b/Makefile": WITH_EXTRA, "go.sh": "cd a\ncd b\nmake EXTRA=-gvn\n"},
    "an include with a computed name": {
        "mk/x86.mk": WITH_EXTRA,
        "Makefile": "ARCH = x86\ninclude mk/$(ARCH).mk\n",
        "a.sh": "which opt\nmake EXTRA=-gvn\n",
    },
}


@cases(FAR_USES)
def test_a_fix_mends_every_use_or_none(here, files):
    plant(here, files)
    pipelint("migrate", "--fix")
    after = "".join(contents(here, files).values())
    assert contents(here, files) == files or not ("-gvn" in after or "other-tool" in after)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f"for f in {FILES} x.ll; do opt $f; done", ["f0.c", "f1.c", "f2.c", "?.c", "x.ll"]),
        ("for f in a.c b.c c.c d.c e.c; do opt $f; done", ["a.c", "b.c", "c.c", "d.c", "e.c"]),
        (f"for f in {FILES} -dce; do L=$f; done; opt $L", ["-dce"]),
    ],
    ids=["many files", "few files", "a flag among many files"],
)
def test_a_loop_is_cut_short_only_over_many_files(script, expected):
    assert commands("a.sh", script) == [f"opt {word}" for word in expected]


GO = "function(go one two)\nexecute_process(COMMAND opt ${one} / ${two} / ${ARGN})\nendfunction()\n"


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("go(a b c d)", "a / b / c d"),
        ('go("a;b" "" c)', "a b / / c"),
        ("go([[a]] ${TWO} c)", "a / x / y c"),
        ("go(${NONE} a b c)", "a / b / c"),
        ("go(${TWO} a)", "x / y / a"),
        ("go(a ${UNKNOWN} b)", "a / ? / b"),
    ],
)
def test_a_function_is_given_each_argument_at_its_position(call, expected):
    assert commands("CMakeLists.txt", f"set(TWO x y)\nset(NONE)\n{GO}{call}\n") == [f"opt {expected}"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            "L=a\nif [ -f x ]; then L=b; elif [ -f y ]; then L=$L; fi\nfor p in $L; do opt $p; done",
            ["a", "b"],
        ),
        (
            "for f in a b c d; do case $f in a|b|d) X=$X-$f;; *) X=$X+$f;; esac; done\nopt $X",
            ["?-a-b+c-d"],
        ),
    ],
    ids=["two ways give one list", "each turn takes its own arm"],
)
def test_a_loop_that_is_run_less_often_gives_the_same_commands(script, expected):
    assert sorted(commands("a.sh", script)) == [f"opt {words}" for words in expected]


MIXED = {
    "a.sh": "opt -sroa a.ll  # pipelint: ignore[syntax]\n",
    "b.c": "// RUN: opt -dce %s\n",
    "old.c": "void f(LLVMPassManagerRef m) { LLVMAddGVNPass(m); }  // pipelint: ignore[syntax]\n",
    "new.cpp": '#include "passes.h"\nvoid f() { LLVMRunPasses(M, PASSES, TM, O); }\n',
    "passes.h": '#define PASSES "dce,sro"\n',
    "z.py": RUN + 'subprocess.run(["opt", "-gvn", "a.ll"])\n',
}


@pytest.mark.parametrize("rules", ["default", "default,unused-suppression,unchecked"])
def test_compiled_code_gives_the_same_findings_beside_the_rest_as_with_it(here, monkeypatch, rules):
    plant(here, MIXED)
    beside = pipelint("check", "--select", rules).output
    monkeypatch.setattr(visits, "_halves", lambda selection: None)
    assert beside == pipelint("check", "--select", rules).output
    assert all(f"{name}:" in beside for name in MIXED.keys() - {"new.cpp"})


def test_what_leads_to_no_tool_is_not_evaluated(here, monkeypatch):
    files = {
        "a.sh": "opt -passes=dce a.ll\n",
        "menu.sh": 'while getopts ab: opt; do\n  case "$opt" in a) ls;; esac\ndone\n',
        "caller.sh": "./a.sh\n",
        "tool.py": RUN
        + 'class Tool:\n    def go(self):\n        subprocess.run(["opt", self.file, "-O2"])\n',
        "user.py": "from tool import Tool\nTool().go()\n",
        "notes.py": f'# Copyright Some LLC\n"""Run opt -passes=dce."""\n{RUN}subprocess.run(["ls", "-al"])\n',
        "copy.py": RUN + 'def copy_it(x):\n    subprocess.run(["opt", "-S", x, "-o", "b.ll"])\n',
        "copier.py": 'from copy import copy_it\ncopy_it("a.ll")\n',
    }
    plant(here, files)
    lowered, lower = [], languages.lower

    def noting(language, document, path, configurations):
        lowered.append(path.rpartition("/")[2])
        return lower(language, document, path, configurations)

    monkeypatch.setattr(languages, "lower", noting)
    assert [site["known"] for site in records("sites")] == ["whole"] * 3
    assert sorted(lowered) == ["a.sh", "copy.py", "tool.py"]
