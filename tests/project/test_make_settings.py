"""`make EXTRA=-gvn` in a folder that is not known may be meant for any Makefile."""

import pytest

from tests.planting import plant
from tests.project.test_across_files import RUN, cases, contents, errors, pipelint, records

MAKEFILE = "EXTRA =\nall:\n\topt -sroa $(EXTRA) a.ll\n"
# The first file has the setting.
UNFOLLOWED = {
    "cwd": {"run.py": RUN + 'subprocess.run(\n  ["make",\n   "EXTRA=-gvn"], cwd="sub")\n'},
    "chdir": {"run.py": 'import os\nos.chdir("sub")\nos.system("make EXTRA=-gvn")\n'},
    "a value that is added": {"run.py": 'import os\ndef go(x):\n    os.system("make EXTRA=" + x)\n'},
    "CMake": {"CMakeLists.txt": "add_custom_target(x COMMAND make\n  EXTRA=-gvn WORKING_DIRECTORY sub)\n"},
    "CI": {"ci.yml": "steps:\n  - run: make EXTRA=-gvn\n    working-directory: sub\n"},
    "Docker": {"Dockerfile": "FROM x\nWORKDIR /src/sub\nRUN make \\\n  EXTRA=-gvn\n"},
    "an unknown folder": {"a.sh": 'cd "$1"\nmake EXTRA=-gvn\n'},
    "lit": {"a.test": "# RUN: make -C %S/sub EXTRA=-gvn\n"},
    "handed on": {"a.sh": "make EXTRA=-gvn\n", "Makefile": "all:\n\t$(MAKE) -C sub\n\techo $(EXTRA)\n"},
    "-e": {"a.sh": "EXTRA=-gvn make -e -C sub\n"},
    "-e among other letters": {"a.sh": "export EXTRA='-gvn'\ncd sub\nmake -se all\n"},
    "-e in full": {"ci.yml": "env:\n  EXTRA: -gvn\nsteps:\n  - run: make --environment-overrides -C sub\n"},
    "-e from Python": {"run.py": RUN + 'subprocess.run(["make", "-e", "-Csub"], env={"EXTRA": "-gvn"})\n'},
    "-e in MAKEFLAGS": {"a.sh": "export MAKEFLAGS=e EXTRA=-gvn\nmake -C sub\n"},
    "a bare setting in MAKEFLAGS": {"a.sh": "MAKEFLAGS=EXTRA=-gvn make -C sub\n"},
    "a setting in MAKEFLAGS": {"a.sh": "export MAKEFLAGS='-s EXTRA=-gvn'\nmake -C sub\n"},
}
HARMLESS = {
    "another variable": {"a.sh": 'cd "$1"\nmake OTHER=-gvn\n'},
    "no flag": {"a.sh": 'cd "$1"\nmake EXTRA=yes\n'},
    "a comment": {"a.sh": "# make EXTRA=-gvn\n"},
    "prose": {"README.md": "Run it with make and set EXTRA=-gvn.\n"},
    "another program": {"a.sh": "cmake EXTRA=-gvn\n"},
    "the next command": {"a.sh": "make all; env EXTRA=-gvn ls\n"},
    "the environment without -e": {"a.sh": "set -e\nEXTRA=-gvn make -C sub -fMakefile\n"},
    "override": {"a.sh": 'cd "$1"\nmake EXTRA=-gvn\n', "sub/Makefile": f"override {MAKEFILE}"},
    "the input": {
        "a.sh": 'cd "$1"\nmake IN=$2\n',
        "sub/Makefile": "IN = a.ll\nall:\n\topt -sroa $(IN) -o b.ll\n",
    },
}


@cases(UNFOLLOWED)
def test_the_command_is_listed_and_its_fix_is_unsafe(here, files):
    files = {**files, "sub/Makefile": MAKEFILE}
    plant(here, files)
    [site] = records("sites")
    assert (site["known"], [cause["path"] for cause in site["unknown"]]) == ("part", [next(iter(files))])
    assert errors() == [("sub/Makefile", "legacy-flag")]
    pipelint("migrate", "--fix")
    assert contents(here, files) == files


@cases(HARMLESS)
def test_a_setting_that_cannot_add_a_flag_leaves_the_site_whole(here, files):
    plant(here, {"sub/Makefile": MAKEFILE.replace("=", "= -S"), **files})
    assert [site["known"] for site in records("sites")] == ["whole"]


@pytest.mark.parametrize("assignment", ["", "EXTRA += -S", "EXTRA ?= -S", "EXTRA := -S"])
def test_the_makefile_is_still_judged_by_itself(here, assignment):
    plant(here, {**UNFOLLOWED["chdir"], "sub/Makefile": MAKEFILE.replace("EXTRA =", assignment)})
    assert errors() == [("sub/Makefile", "legacy-flag")]


def test_another_program_is_not_taken_for_a_newer_release(here):
    plant(
        here, {"a.sh": 'cd "$1"\nmake OPT=$2\n', "sub/Makefile": "OPT = opt-12\nall:\n\t$(OPT) -sroa a.ll\n"}
    )
    assert errors() == []
    assert pipelint("migrate").exit_code == 0


@pytest.mark.parametrize(
    "makefile",
    [
        "EXTRA = -passes=dce\nall:\n\topt $(if $(EXTRA),$(EXTRA),-dce) a.ll\n",
        "EXTRA = new\nF = -passes=dce\nifeq ($(EXTRA),old)\nF = -dce\nendif\nall:\n\topt $(F) a.ll\n",
    ],
)
def test_a_setting_opens_no_arm_of_a_test(here, makefile):
    plant(here, {**UNFOLLOWED["chdir"], "sub/Makefile": makefile})
    assert errors() == []
    pipelint("migrate", "--fix")
    assert (here / "sub/Makefile").read_text() == makefile


def test_the_environment_counts_beside_a_setting_that_is_followed(here):
    files = {
        "a.sh": "EXTRA=-gvn make -e -C sub FLAGS=-S\n",
        "sub/Makefile": MAKEFILE.replace("a.ll", "$(FLAGS) a.ll"),
    }
    plant(here, files)
    assert ("sub/Makefile", "part") in [(site["path"], site["known"]) for site in records("sites")]
    pipelint("migrate", "--fix")
    assert contents(here, files) == files


NAMES_A_PASS = {
    "a flag": "X = sroa\nall:\n\topt -$(X) a.ll\n",
    "a pipeline": "X = sroa\nall:\n\topt -passes='dce,$(X)' a.ll\n",
    "a list": "X = sroa\nPASSES = dce,$(X)\nall:\n\topt -passes=$(PASSES) a.ll\n",
    "a prefix": "X = sroa\nall:\n\topt $(addprefix -,$(X)) a.ll\n",
    "a default": "X ?= sroa\nall:\n\topt -passes=$(X) a.ll\n",
}


@cases(NAMES_A_PASS)
def test_a_plain_word_is_followed_whatever_its_variable_is_called(here, files):
    plant(here, {"a.sh": "make X=constprop\n", "Makefile": files})
    assert "a.sh" in [site["path"] for site in records("sites")]
    pipelint("migrate", "--fix")
    assert (here / "Makefile").read_text() == files


@cases(NAMES_A_PASS)
def test_a_plain_word_that_is_not_followed_is_listed_where_it_names_a_pass(here, files):
    plant(here, {"a.sh": 'cd "$1"\nmake X=constprop\n', "sub/Makefile": files})
    assert [site["known"] for site in records("sites")] == ["part"]
    pipelint("migrate", "--fix")
    assert (here / "sub/Makefile").read_text() == files


OPEN_LISTS = {
    "Make": {"Makefile": "X ?= sroa\nall:\n\topt $(addprefix -,$(X)) a.ll\n"},
    "foreach": {"Makefile": "X ?= sroa\nall:\n\topt $(foreach p,$(X),-$(p)) a.ll\n"},
    "CMake": {
        "CMakeLists.txt": 'set(X sroa CACHE STRING "")\nlist(TRANSFORM X PREPEND - OUTPUT_VARIABLE F)\n'
        "add_custom_target(x COMMAND opt ${F} a.ll)\n"
    },
    "Python": {
        "run.py": RUN + 'import os\nnames = os.environ.get("X", "sroa").split()\n'
        'subprocess.run(["opt", *["-" + name for name in names], "a.ll"])\n'
    },
}


@cases(OPEN_LISTS)
def test_a_prefix_for_a_list_that_may_be_longer_does_not_become_passes(here, files):
    plant(here, files)
    assert [rule for _, rule in errors()] == ["legacy-flag"]
    pipelint("migrate", "--fix")
    assert contents(here, files) == files
