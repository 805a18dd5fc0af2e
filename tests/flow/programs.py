"""Small projects that run `opt`, put together from the shapes that real ones have.

In a shape, `@flags` is a few legacy flags, `@flag` one, `@names` their bare names and `@in` a new input.
A program learns the release from `llvm-config`, and takes its other branches by `$MODE`.
"""

import re
from itertools import count
from typing import NamedTuple

# `globaldce` and `licm` need adaptors beside the others, and so parentheses, which a shell would refuse.
PASSES = ("dce", "mem2reg", "sroa", "gvn", "adce", "globaldce", "licm")


class Program(NamedTuple):
    files: dict[str, str]
    commands: list[str]

    def __repr__(self):
        return "".join(f"\n--- {name}\n{text}" for name, text in self.files.items())


class Writer:
    """`pick` chooses one of a sequence. The first is the plainest, which is what shrinking leads to."""

    def __init__(self, pick):
        self.pick, self._inputs = pick, count()

    def some(self, shapes, *counts):
        return [self.pick(shapes) for _ in range(self.pick(counts))]

    def program(self, files, *commands):
        def filled(match):
            if match[1] == "in":
                return f"in{next(self._inputs)}.ll"
            names = self.some(PASSES, *((1,) if match[1] in ("flag", "name") else (2, 1, 3)))
            if match[1] in ("list", "table"):
                return ", ".join(f'"{"-" * (match[1] == "list")}{name}"' for name in names)
            return " ".join("-" * match[1].startswith("flag") + name for name in names)

        texts = {name: "\n".join(lines) + "\n" for name, lines in files.items()}
        mark = re.compile(r"@(in|flags?|names?|list|table)\b")
        return Program({name: mark.sub(filled, text) for name, text in texts.items()}, list(commands))


def _with_helpers(helpers, lines):
    """The definitions of those that the lines call."""
    return [text for name, text in helpers.items() if re.search(rf"\b{name}\b", "\n".join(lines))]


SHELL_HELPERS = {
    "forward": 'forward() { opt "$@"; }',
    "shifted": 'shifted() {\n  local file=$1\n  shift\n  opt "$@" "$file"\n}',
    "appending": 'appending() { opt "$@" @flag; }',
    "evaluated": 'evaluated() { eval "opt $*"; }',
    "subshell": 'subshell() { bash -c "$*"; }',
    "logged": 'logged() { "$@" || exit 1; }',
    "standard": 'standard() { echo "@flags"; }',
    "single": 'single() { opt -$1 "$2"; }',
    "growing": 'growing() { F="$F @flag"; }',
    "defaulting": 'defaulting() { opt ${2:-@flags} "$1"; }',
    "scoped": 'scoped() {\n  local F="@flags"\n  opt $F "$1"\n}',
}
SHELL_VALUES = {
    "string": (
        ('F="@flags"', "F='@flags'", "F=@flag", ': "${F:=@flags}"', 'F="${F:-@flags}"', "F=-passes=@name"),
        (
            'F="$F @flag"',
            'F+=" @flag"',
            'F="@flags"',
            'F="@flag $F"',
            'F="$F -S"',
            "F=${F/dce/gvn}",
            "F=",
            "growing",
            "unset F",
            "F=$(standard)",
            "export F",
        ),
        (
            "opt $F @in",
            "opt -S ${F} @in",
            "opt $F @flag @in",
            "forward $F @in",
            "shifted @in $F",
            "appending $F @in",
            "evaluated $F @in",
            "logged opt $F @in",
            'eval "opt $F @in"',
            'bash -c "opt $F @in"',
            'G="$F @flag"\nopt $G @in',
            'for f in $F; do opt "$f" @in; done',
            'set -- $F\nopt "$@" @in',
            "IFS=,\nopt $F @in\nunset IFS",
            'CMD="opt $F"\n$CMD @in',
            'defaulting @in\ndefaulting @in "$F"',
            "opt ${F:+-S $F} @in",
            "opt ${F%% *} @in",
            'F="@flags" forward $F @in',
            "bash <<END\nopt $F @in\nEND\n:",
            "NAME=F\nopt ${!NAME} @in",
            'read -ra W <<< "$F"\nopt "${W[@]}" @in',
            "F=$F bash -c 'opt $F @in'",
            "echo @in | xargs -I{} opt $F {}",
        ),
        ('echo "$F"', 'echo "${#F}"', "set -- $F\necho $#", 'case "$F" in *-dce*) echo yes ;; esac'),
    ),
    "array": (
        ("F=(@flags)", "declare -a F=(@flags)", "F=(\n  @flag\n  @flag\n)", "F=()"),
        (
            "F+=(@flag)",
            "F=(@flags)",
            'F=(@flag "${F[@]}")',
            "F+=(-S)",
            "F[0]=@flag",
            'for p in @names; do F+=("-$p"); done',
            "unset 'F[0]'",
        ),
        (
            'opt "${F[@]}" @in',
            "opt ${F[*]} @in",
            'opt "${F[@]}" @flag @in',
            'forward "${F[@]}" @in',
            'shifted @in "${F[@]}"',
            'appending "${F[@]}" @in',
            'evaluated "${F[@]}" @in',
            'subshell opt "${F[@]}" @in',
            "opt ${F[1]} @in",
            'opt "${F[@]:1}" @in',
            'for f in "${F[@]}"; do opt $f @in; done',
        ),
        ('echo "${F[1]}"', 'echo "${#F[@]}"', '(IFS=,; echo "${F[*]}")'),
    ),
}
SHELL_COMMANDS = (
    "opt @flags @in",
    "forward @flags @in",
    "evaluated @flags @in",
    "subshell opt @flags @in",
    "appending @flags @in",
    "opt $(standard) @in",
    "single @name @in",
    "scoped @in",
    "for p in @names; do opt -$p @in; done",
    "for p in @names; do opt -passes=$p @in; done",
    '"${OPT:-opt}" @flags @in',
    'N=(@names)\nopt -passes="$(IFS=,; echo "${N[*]}")" @in',
)
SHELL_BLOCKS = (
    *["{0}"] * 5,
    'if [ "$MODE" = fast ]; then\n{0}\nfi',
    'if [ "$MODE" = fast ]; then\n{0}\nelse\n{1}\nfi',
    'case "$MODE" in\nfast) {0} ;;\n*) {1} ;;\nesac',
    'if [ "$(llvm-config --version | cut -d. -f1)" -ge 17 ]; then\n{0}\nelse\n{1}\nfi',
    "for i in 1 2; do\n{0}\ndone",
    "( {0} )",
    '[ "$MODE" = fast ] && {{ {0}; }}',
    "for i in 1 2; do\n[ $i = 1 ] && continue\n{0}\ndone",
)


def _blocks(writer, blocks, shapes, *counts, indent=""):
    def text(block):
        arms = [writer.pick(shapes) for _ in range(1 + ("{1}" in block))]
        return block.format(*(arm.replace("\n", "\n" + indent * (block != "{0}")) for arm in arms))

    return [text(block) for block in writer.some(blocks, *counts)]


def shell(pick):
    writer = Writer(pick)
    definitions, changes, uses, others = SHELL_VALUES[pick(list(SHELL_VALUES))]
    head = [pick(definitions), *_blocks(writer, SHELL_BLOCKS, changes, 0, 0, 1)]
    body = _blocks(writer, SHELL_BLOCKS, changes, 0, 0, 1) + _blocks(writer, SHELL_BLOCKS, uses, 1, 1, 2)
    body += _blocks(writer, SHELL_BLOCKS, SHELL_COMMANDS, 0, 1) + writer.some(others, 0, 0, 0, 1)
    second = [*writer.some(changes, 0, 1), pick(uses + others)] if pick((0, 0, 1)) else []
    head = _with_helpers(SHELL_HELPERS, head + body + second) + head
    if not second and pick((1, 0)):
        return writer.program({"run.sh": head + body}, "bash run.sh")
    source = pick((". ./lib.sh", 'source "$(dirname "$0")/lib.sh"'))
    files = {"lib.sh": head, "run.sh": [source, *body]} | ({"more.sh": [source, *second]} if second else {})
    return writer.program(files, *(f"bash {name}" for name in files if name != "lib.sh"))


MAKE_HELPERS = {
    "RUN": "RUN = opt $(1) $(2)",
    "APPENDING": "APPENDING = opt $(1) @flag $(2)",
    "RECIPE": "define RECIPE\nopt $(F) $(1)\nendef",
    "NAMES": "NAMES = @names",
    "LATE": "LATE = $(F) -S",
    "EARLY": "EARLY := $(F)",
    "OPT": "OPT ?= opt",
}
MAKE_DEFINITIONS = (
    "F = @flags",
    "F := @flags",
    "F ?= @flags",
    "F = @flag \\\n    @flag",
    "F = $(addprefix -,@names)",
    "F := $(foreach p,@names,-$(p))",
    "F := $(patsubst %,-%,@names)",
    "F = -passes=@name",
    "export F = @flags",
    "BASE = @flags\nF = $(BASE) @flag",
    "F_fast = @flags\nF_slow = @flags\nF = $(F_$(MODE))",
    "F = $(if $(filter fast,$(MODE)),@flags,@flags)",
    "define F\n@flags\nendef",
    "WORDS = @names\nF = $(WORDS:%=-%)",
)
MAKE_CHANGES = (
    "F += @flag",
    "F = @flags",
    "F ?= @flags",
    "F := @flag $(F)",
    "F += -S",
    "override F += @flag",
)
MAKE_BLOCKS = (
    *["{0}"] * 3,
    "ifeq ($(MODE),fast)\n{0}\nendif",
    "ifeq ($(MODE),fast)\n{0}\nelse\n{1}\nendif",
    "ifeq ($(shell llvm-config --version | cut -d. -f1),13)\n{0}\nelse\n{1}\nendif",
)
MAKE_USES = (
    "opt $(F) @in",
    "$(OPT) -S ${F} @in",
    "opt $(F) @flag @in",
    "opt @flags @in",
    "$(call RUN,$(F),@in)",
    "$(call RUN,@flags,@in)",
    "$(call APPENDING,$(F),@in)",
    "$(call RECIPE,@in)",
    "opt $(LATE) @in",
    "opt $(EARLY) @in",
    "opt $(addprefix -,$(NAMES)) @in",
    "$(foreach p,$(NAMES),opt -$(p) @in;)",
    "$(foreach f,$(F),opt $(f) @in;)",
    "for f in $(F); do opt $$f @in; done",
    "opt $(filter-out -dce,$(F)) @in",
    "opt $(sort $(F)) @in",
    "opt $(subst dce,gvn,$(F)) @in",
    "opt $(if $(findstring gvn,$(F)),-S) $(F) @in",
    'G="$(F)"; opt $$G @in',
    "opt $(firstword $(F)) @in",
    'sh -c "opt $(F) @in"',
)
MAKE_SECOND_USES = (
    "more:\n\techo $(words $(F))",
    "more:\n\techo $(F)",
    "more:\n\t$(MAKE) all F=@flag",
    "more:\n\tF=@flag $(MAKE) all",
    "more:\n\techo $$F",
    "more: F = @flags\nmore: all",
    "more: F += @flag\nmore:\n\topt $(F) @in",
)


def make(pick):
    writer = Writer(pick)
    head = [pick(MAKE_DEFINITIONS), *_blocks(writer, MAKE_BLOCKS, MAKE_CHANGES, 0, 0, 1)]
    rules = ["all:", *(f"\t{use}" for use in writer.some(MAKE_USES, 1, 1, 2))]
    head += _with_helpers(MAKE_HELPERS, rules)
    body = _blocks(writer, MAKE_BLOCKS, MAKE_CHANGES, 0, 0, 1) + rules
    files, commands = {}, ["make -s all"]
    second = pick(("", "", "", "target", "target", "script", "includer"))
    if second == "target":
        body.append(pick(MAKE_SECOND_USES))
        commands.append("make -s more")
    elif second == "script":
        files["ci.sh"] = ['make -s all F="@flags"']
        commands.append("bash ci.sh")
    elif second == "includer":
        files["more.mk"] = ["include flags.mk", pick(MAKE_CHANGES), "all:", "\topt $(F) @in"]
        commands.append("make -s -f more.mk")
    if second == "includer" or pick((0, 1)):
        files["flags.mk"], head = head, ["include flags.mk"]
    return writer.program(files | {"Makefile": head + body}, *commands)


PYTHON_HELPERS = {
    "forward": 'def forward(flags, path):\n    subprocess.run(["opt", *flags, path])',
    "starred": 'def starred(*words):\n    subprocess.check_call(["opt"] + list(words))',
    "appending": 'def appending(flags, path):\n    subprocess.run(["opt"] + flags + ["@flag", path])',
    "mutating": 'def mutating(flags):\n    flags.append("@flag")',
    "joined": 'def joined(words):\n    subprocess.run(" ".join(words), shell=True)',
    "standard": "def standard():\n    return [@list]",
    "defaulted": 'def defaulted(path, flags=(@list,)):\n    subprocess.run(["opt", *flags, path])',
    "growing": 'def growing():\n    F.append("@flag")',
    "reading": 'def reading(path):\n    subprocess.run(["opt", *F, path])',
    "Level": 'import enum\n\nclass Level(enum.Enum):\n    LOW = [@list]\n    HIGH = [@list, "-S"]',
    "TABLE": 'TABLE = {"fast": [@list], "slow": [@list]}',
    "Base": "class Base:\n    flags = [@list]\n\n    def run(self, path):\n"
    '        subprocess.run(["opt", *self.flags, "@flag", path])\n\n'
    "class Derived(Base):\n    flags = [@list]",
}
PYTHON_DEFINITIONS = (
    "F = [@list]",
    'F = "@flags".split()',
    'F = [\n    "@flag",\n    "@flag",\n]',
    'F = ["-" + name for name in [@table]]',
    'F = ["-passes=" + ",".join([@table])]',
    "F = []",
    'F = os.environ.get("FLAGS", "@flags").split()',
    'F = [@list] if os.environ["MODE"] == "fast" else [@list]',
)
PYTHON_CHANGES = (
    'F.append("@flag")',
    "F += [@list]",
    "F = [@list]",
    "F = F + [@list]",
    "F.extend([@list])",
    'F.insert(0, "@flag")',
    'F.append("-S")',
    "F = F[1:]",
    "F.reverse()",
    "growing()",
    "F[:1] = [@list]",
    'F = [flag for flag in F if flag != "-dce"]',
    'if "-dce" in F:\n    F.remove("-dce")',
    "F = sorted(F)",
    "F = F * 2",
    'alias = F\nalias.append("@flag")',
    'for name in [@table]:\n    F.append(f"-{name}")',
)
PYTHON_USES = (
    'subprocess.run(["opt", *F, "@in"])',
    'subprocess.run(["opt"] + F + ["@in"])',
    'subprocess.run(["opt", *F, "@flag", "@in"])',
    'subprocess.run(["opt", @list, "@in"])',
    'forward(F, "@in")',
    'forward([@list], "@in")',
    'starred(*F, "@in")',
    'appending(F, "@in")',
    'mutating(F)\nforward(F, "@in")',
    'joined(["opt", *F, "@in"])',
    'joined(["opt", @list, "@in"])',
    'forward(standard(), "@in")',
    'defaulted("@in")\ndefaulted("@in", F)',
    "os.system(f\"opt {' '.join(F)} @in\")",
    'os.system("opt %s @in" % " ".join(F))',
    'for flag in F:\n    subprocess.run(["opt", flag, "@in"])',
    'forward(TABLE[os.environ["MODE"]], "@in")',
    'for flags in TABLE.values():\n    forward(flags, "@in")',
    'reading("@in")',
    'for level in Level:\n    forward(level.value, "@in")',
    'for n in range(len(F)):\n    forward(F[: n + 1], "@in")',
    'subprocess.run(["sh", "-c", " ".join(["opt", *F, "@in"])])',
    '[forward([flag], "@in") for flag in F]',
    'Base().run("@in")\nDerived().run("@in")',
    'command = ["opt"]\ncommand += F\ncommand.append("@in")\nsubprocess.run(command)',
)
PYTHON_SECOND_USES = ("print(F)", "print(len(F))", "print(F[1:])", 'print("-dce" in F)')
PYTHON_BLOCKS = (
    *["{0}"] * 4,
    'if os.environ["MODE"] == "fast":\n    {0}',
    'if os.environ["MODE"] == "fast":\n    {0}\nelse:\n    {1}',
    'if int(subprocess.check_output(["llvm-config", "--version"], text=True).split(".")[0]) >= 17:\n'
    "    {0}\nelse:\n    {1}",
    "for _ in range(2):\n    {0}",
)


def python(pick):
    writer = Writer(pick)

    def blocks(shapes, *counts):
        return _blocks(writer, PYTHON_BLOCKS, shapes, *counts, indent="    ")

    imports = "import os\nimport subprocess"
    head = [pick(PYTHON_DEFINITIONS), *blocks(PYTHON_CHANGES, 0, 0, 1)]
    body = blocks(PYTHON_CHANGES, 0, 0, 1) + blocks(PYTHON_USES, 1, 1, 2)
    body += writer.some(PYTHON_SECOND_USES, 0, 0, 0, 1)
    second = []
    if pick((0, 0, 1)):
        second = [*blocks(PYTHON_CHANGES, 0, 1), pick(PYTHON_USES + PYTHON_SECOND_USES)]
    head = [imports, *_with_helpers(PYTHON_HELPERS, head + body + second), *head]
    if not second and pick((1, 0)):
        return writer.program({"run.py": head + body}, "python run.py")
    names = [name for name in ("F", *PYTHON_HELPERS, "Derived") if re.search(rf"\b{name}\b", "\n".join(head))]
    shared = pick((f"from shared import {', '.join(names)}", "from shared import *", "import shared"))
    prefix, named = "shared." * (shared == "import shared"), re.compile(rf"\b(?=(?:{'|'.join(names)})\b)")
    files = {
        name: [imports, shared, *(named.sub(prefix, line) for line in lines)]
        for name, lines in (("run.py", body), ("more.py", second))
        if lines
    }
    return writer.program({"shared.py": head} | files, *(f"python {name}" for name in files))
