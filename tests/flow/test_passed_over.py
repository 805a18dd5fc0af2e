"""Loops, calls and ways that are passed over must not hide a flag, or a fix would leave it behind."""

import pytest

from tests.planting import plant
from tests.project.test_across_files import RUN, cases, errors, records
from tests.scanning import commands

CONFIG = """class Config:
    def __init__(self):
        self.extra = []
    def add(self, flag):
        self.extra.append(flag)
    def load(self):
        self.extra = os.environ["FLAGS"].split()
a, b = Config(), Config()
"""
USE = 'subprocess.run(["opt", "-mem2reg", *a.extra])\n'
HOOKS = """class Base:
    def hook(self, flags):
        pass
    def prepare(self, flags):
        self.hook(flags)
class Clean(Base):
    def hook(self, flags):
        flags.append("-dce")
extra = []
Base().prepare(extra)
Clean().prepare(extra)
subprocess.run(["opt", "-mem2reg", *extra])
"""
OTHER_ARMS = "".join(f'{n}) C="clang {n}.c";;\n' for n in range(6))

HIDDEN = {
    "a function that an item names": (
        "a.sh",
        'add_dce() { F="$F -dce"; }\nF=-mem2reg\nfor s in dce; do add_$s; done\nopt $F',
    ),
    "an attribute of an item": ("a.py", f'{RUN}{CONFIG}for c in (a, b):\n  c.extra.append("-dce")\n{USE}'),
    "a method of an item": ("a.py", f'{RUN}{CONFIG}for c in (a, b):\n  c.add("-dce")\n{USE}'),
    "an item that holds the program": (
        "a.py",
        RUN + "@dataclass\nclass Stage:\n  tool: str\n  flag: str\n"
        'for s in [Stage("opt", "-dce")]:\n  subprocess.run([s.tool, "-mem2reg", s.flag])\n',
    ),
    "a variable that an item names in CMake": (
        "CMakeLists.txt",
        "set(A_CMD opt -mem2reg -dce)\nforeach(v A)\nexecute_process(COMMAND ${${v}_CMD})\nendforeach()",
    ),
    "a variable that an item names in Make": (
        "Makefile",
        "a_CMD = opt -mem2reg -dce\nx:\n\t$(foreach v,a,$($(v)_CMD);)\n",
    ),
    "a second call that another class answers": ("a.py", RUN + HOOKS),
    "a late arm behind a launcher": (
        "a.sh",
        f'case $1 in\n{OTHER_ARMS}o) C="opt -mem2reg -dce";;\nesac\ntimeout 60 $C',
    ),
}


@cases(HIDDEN)
def test_every_flag_reaches_the_command(files):
    assert commands(*files) == ["opt -mem2reg -dce"]


OPEN = {
    "a method that is not entered": {"a.py": f"import os\n{RUN}{CONFIG}a.load()\n{USE}"},
    "an unknown that is named for flags": {
        "a.sh": 'if [ -n "$CI" ]; then X="$SRC"; else X="$OPT_FLAGS"; fi\nopt -mem2reg $X -o b.bc\n'
    },
    "a method that another file calls": {
        "lib.py": RUN + 'class Opt:\n  def __init__(self):\n    self.passes = ["-mem2reg"]\n'
        "  def load(self, path):\n    self.passes += open(path).read().split()\n"
        '  def run(self):\n    subprocess.run(["opt", *self.passes, "a.ll"])\n',
        "use.py": 'from lib import Opt\no = Opt()\no.load("x.txt")\no.run()\n',
    },
}


@cases(OPEN)
def test_flags_that_may_get_others_beside_them_are_not_rewritten(here, files):
    plant(here, files)
    [finding] = records("check")
    assert finding["rule"] == "legacy-flag"
    assert not (finding["fix"] and finding["fix"]["safe"])


@pytest.mark.parametrize(
    "command",
    [
        "srun -p opt ./bench -inline",
        "srun -J opt -n 4 ./bench -sink",
        "time -o opt clang -O2 a.c",
        "bugpoint -opt-command opt -mem2reg a.ll",
    ],
)
def test_the_value_of_an_option_is_not_the_program(here, command):
    plant(here, {"a.sh": f"{command}\n"})
    assert errors() == []


@pytest.mark.parametrize("launcher", ["srun -p opt", "sudo -E", "strace -f"])
def test_the_program_may_follow_an_option(launcher):
    assert commands("a.sh", f"{launcher} opt -dce a.ll") == ["opt -dce a.ll"]
