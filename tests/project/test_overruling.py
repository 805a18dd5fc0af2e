"""A value that something else may replace is judged as it is written, listed, and not rewritten."""

import pytest

from tests.planting import plant
from tests.project.test_across_files import RUN, cases, contents, errors, pipelint, records

SHELL = "X=\n{}\nopt -sroa $X a.ll\n"
MAKE = "X = -S\n{}\nall:\n\topt -sroa $(X) a.ll\n"
CMAKE = 'set(X "")\n{}\nadd_custom_target(o COMMAND opt -sroa ${{X}} a.ll)\n'
PYTHON = RUN + 'X = []\n{}\nsubprocess.run(["opt", "-sroa", *X, "a.ll"])\n'
TABLE = RUN + 'import json\nc = {{"x": []}}\n{}\nsubprocess.run(["opt", "-sroa", *c["x"], "a.ll"])\n'
OBJECT = RUN + "class C:\n  def __init__(s, d):\n    s.x = []\n    {}\n"
OBJECT += '  def go(s): subprocess.run(["opt", "-sroa", *s.x, "a.ll"])\nC(load()).go()\n'
LIBRARY = RUN + 'X = []\ndef go(): subprocess.run(["opt", "-sroa", *X, "a.ll"])\n'

REPLACED = {
    "source of an argument": {"a.sh": SHELL.format('source "$1"')},
    "a file that is made later": {"a.sh": SHELL.format("[ -f own.sh ] && . ./own.sh")},
    "eval of an argument": {"a.sh": SHELL.format('for a in "$@"; do eval "$a"; done')},
    "eval of an assignment": {"a.sh": SHELL.format('eval "$1=\\"\\$2\\""')},
    "export of an output": {"a.sh": SHELL.format("export $(xargs <.env)")},
    "declare": {"a.sh": SHELL.format('declare "$1"')},
    "printf -v": {"a.sh": SHELL.format('printf -v "$1" %s "$2"')},
    "a reference": {"a.sh": SHELL.format('add() { local -n r=$1; r=$2; }\nadd X "$1"')},
    "a wildcard": {"Makefile": MAKE.format("include $(wildcard conf/*.mk)")},
    "an optional include": {"Makefile": MAKE.format("-include own.mk")},
    "a computed include": {"CMakeLists.txt": CMAKE.format("include(cfg/${MODE}.cmake)")},
    "import *": {"a.py": PYTHON.format("from own import *")},
    "exec": {"a.py": PYTHON.format("exec(open(name).read())")},
    "globals": {"a.py": PYTHON.format("globals().update(load())")},
    "update": {"a.py": TABLE.format("c.update(json.load(file))")},
    "update by keyword": {"a.py": TABLE.format("c.update(**more)")},
    "an unknown key": {"a.py": TABLE.format("c[key] = value")},
    "__dict__": {"a.py": OBJECT.format("s.__dict__.update(d)")},
    "setattr": {"a.py": OBJECT.format("setattr(s, d.key, d.value)")},
    "another module": {"lib.py": LIBRARY, "b.py": "import lib, sys\nlib.X = sys.argv[1:]\n"},
    "under another name": {"lib.py": LIBRARY, "b.py": "import lib as l\nl.X.append(more)\n"},
    "an imported list": {"lib.py": LIBRARY, "b.py": "from lib import X\nX += more\n"},
    "a word of make": {"Makefile": MAKE.format(""), "b.sh": 'for a in "" X=-gvn; do make $a; done\n'},
    "make's arguments": {"Makefile": MAKE.format(""), "b.sh": 'make "$@"\n', "c.sh": "./b.sh X=-gvn\n"},
}
KEPT = {
    "a system file": {"a.sh": SHELL.format(". /etc/os-release")},
    "a virtual environment": {"a.sh": SHELL.format("source venv/bin/activate")},
    "eval of an output": {"a.sh": SHELL.format('eval "$(opam env)"')},
    "an include before": {"a.sh": 'source "$1"\n' + SHELL.format("")},
    "dependencies": {"Makefile": MAKE.format("-include $(OBJECTS:.o=.d)")},
    "a module of CMake": {"CMakeLists.txt": CMAKE.format("include(AddLLVM)")},
    "a key that cannot be it": {"a.py": TABLE.format('c["n_" + key] = 1')},
    "setattr of another name": {"a.py": OBJECT.format('setattr(s, "verbose", True)')},
    "another key": {"a.py": TABLE.format('c.update({"y": more})')},
    "another module's variable": {"lib.py": LIBRARY, "b.py": "import lib, other\nother.X = more\n"},
    "a statement": {"Makefile": MAKE.format(""), "b.sh": "X=-gvn\nmake $1\n"},
}


@cases(REPLACED)
def test_it_is_judged_and_listed_and_left(here, files):
    plant(here, files)
    assert [rule for _, rule in errors()] == ["legacy-flag"]
    assert [site["known"] for site in records("sites")] == ["part"]
    pipelint("migrate", "--fix")
    assert contents(here, files) == files


@cases(KEPT)
def test_what_cannot_replace_it_changes_nothing(here, files):
    plant(here, files)
    assert [site["known"] for site in records("sites")] == ["whole"]
    pipelint("migrate", "--fix")
    assert "-passes=sroa" in "".join(contents(here, files).values())


def test_an_update_with_a_known_table_is_followed(here):
    plant(here, {"a.py": TABLE.format('c.update({"x": ["-constprop"]})').replace('"-sroa", ', "")})
    assert errors() == [("a.py", "legacy-flag")]


def test_a_field_may_come_from_a_table(here):
    text = "from dataclasses import dataclass\n@dataclass\nclass C:\n  p: str = 'dce'\nc = C(**load())\n"
    plant(here, {"a.py": RUN + text + 'subprocess.run(["opt", "-passes=" + c.p, "a.ll"])\n'})
    assert [site["known"] for site in records("sites")] == ["part"]


DEFAULTS = {
    "shell": {"run.sh": "opt -passes=${X:-dce} a.ll\n"},
    "Make": {"sub/Makefile": "X ?= dce\nall:\n\topt -passes=$(X) a.ll\n"},
    "CMake": {
        "CMakeLists.txt": 'set(X dce CACHE STRING "")\nadd_custom_target(o COMMAND opt -passes=${X})\n'
    },
    "Python": {"a.py": RUN + 'import os\nsubprocess.run(["opt", "-passes=" + os.getenv("X", "dce")])\n'},
}
SETTERS = {
    "b.sh": "cmake -DX:STRING=gvn .\n",
    "c.sh": "X='sroa,gvn' ./elsewhere\n",
    "d.sh": "export X=gvn\n",
    "Makefile": "export X = gvn\n",
    "ci.yml": "variables:\n  X: gvn\n",
    "b.py": 'environment = {"X":"gvn"}\n',
    "marked.sh": "\ufeffX=gvn ./elsewhere\n",
    "own.env": "X=gvn\n",
}


@cases(DEFAULTS)
@pytest.mark.parametrize("setter", SETTERS)
def test_a_default_that_the_project_overrides_is_listed(here, files, setter):
    plant(here, {**files, setter: SETTERS[setter]})
    [site] = records("sites")
    assert (site["known"], [cause["path"] for cause in site["unknown"]]) == ("part", [setter])


@cases(DEFAULTS)
@pytest.mark.parametrize("other", ["X=gvn\n", "# X=gvn ./run.sh\n", "export MAX=gvn\n"])
def test_a_default_that_nothing_overrides_is_whole(here, files, other):
    plant(here, {**files, "b.sh": other})
    assert [site["known"] for site in records("sites")] == ["whole"]


def test_an_override_that_is_followed_or_holds_no_pass_is_not_listed(here):
    files = {"run.sh": "opt -passes=${X:-dce} -o ${OUT:-b} a.ll\n", "b.sh": "X=gvn ./run.sh\n"}
    plant(here, {**files, "c.sh": "export OUT=c\n"})
    assert {site["known"] for site in records("sites")} == {"whole"}


GUARDED = {
    "replaced": {"a.sh": 'X=${1:-all}\nif [ "$X" = all ]; then X=sroa; fi\nopt -passes=$X a.ll\n'},
    "skipped": {"a.sh": 'X=${X:-none}\n[ "$X" = none ] && exit\nopt -passes=$X a.ll\n'},
    "Make": {"Makefile": "X ?= none\nifneq ($(X),none)\nall:\n\topt -passes=$(X) a.ll\nendif\n"},
    "CMake": {
        "CMakeLists.txt": 'set(X OFF CACHE STRING "")\nif(X)\n'
        "add_custom_target(o COMMAND opt -passes=${X})\nendif()\n"
    },
}


@cases(GUARDED)
def test_a_default_that_a_condition_keeps_from_the_command_is_no_error(here, files):
    plant(here, files)
    assert errors() == []
    assert [site["known"] != "whole" for site in records("sites")] == [True]


@pytest.mark.parametrize(
    "script",
    [
        'X=${X:-constprop}\nif [ "$X" != none ]; then opt -passes=$X a.ll; fi\n',
        'M=${M:-a}\nP=dce\nif [ "$M" = b ]; then P=constprop; fi\nopt -passes=$P -mcpu=$M a.ll\n',
    ],
)
def test_what_does_reach_the_command_is_still_judged(here, script):
    plant(here, {"a.sh": script})
    assert errors() == [("a.sh", "unknown-pass")]


STAGES = "FROM base AS one\nENV X=constprop\nFROM {}\nRUN opt -passes=${{X:-dce}} a.ll\n"


@pytest.mark.parametrize(("base", "found"), [("base", 0), ("one", 1), ("${BASE}", 1), ("base\nFROM one", 1)])
def test_a_stage_has_only_the_variables_of_its_base(here, base, found):
    plant(here, {"Dockerfile": STAGES.format(base)})
    assert errors() == [("Dockerfile", "unknown-pass")] * found
