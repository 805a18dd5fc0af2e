"""After any edits, the editor is told what a server that has just started would tell it."""

import random

import pytest
from lsprotocol import types

from pipelint.lsp import actions
from pipelint.lsp.buffers import View
from pipelint.lsp.configuration import Configuration
from pipelint.lsp.diagnostics import diagnostics
from pipelint.lsp.hints import hints
from pipelint.model import Span
from pipelint.project.analysis import Outdated
from tests.lsp.conftest import until
from tests.planting import plant

PROJECT = {
    "pipelint.toml": "",
    "flags.sh": "# Flags.\nFLAGS='-mem2reg -dce'\n# FLAGS=-passes=gv\nP=sro\n",
    "run.sh": """\
#!/bin/sh
. ./flags.sh
idle() {
  # Never called.
  echo idle
}
tidy() {
  opt -passes="$P" \\
    "$1"
}
LIST=$(cat <<END
dce,simplify-cfg
END
)
awk '
  { print }
' a.txt
# pipelint: ignore[unknown-pass]
opt -passes=gv a.ll
opt $FLAGS a.ll
opt -passes="$LIST" a.ll
F=-sroa
opt $F a.ll
opt $F -gvn a.ll
tidy b.ll
make all PASSES=-licm
""",
    "Makefile": """\
# Rules.
PASSES = -sroa
define TWICE
opt -dce a.ll
endef
all: MORE := -gvn
all: a.ll
\topt $(PASSES) $(MORE) a.ll
\t$(TWICE)
# \topt -passes=sro a.ll
other:
\topt -passes=simplify-cfg \\
\t  a.ll
""",
    "tool.py": """\
import subprocess

BASE = [
    "-mem2reg",
    # The second.
    "-dce",
]
TEXT = '''
sroa,simplify-cfg
'''


class Tool:
    def __init__(self):
        self.passes = ["simplify-cfg"]

    def report(self, name):
        # Says nothing of passes.
        count = len(name)
        print(name, count)

    def prepare(self):
        size = 1
        return size

    def run(self):
        self.prepare()
        # self.passes.append("gv")
        subprocess.run(["opt", "-passes=" + ",".join(self.passes), "a.ll"])


def idle(path):
    with open(path) as file:
        return file.read()


subprocess.run(["opt", *BASE, "a.ll"])
subprocess.run(["opt", "-passes=" + TEXT.strip(), "a.ll"])
""",
    "user.py": "from tool import Tool\n\n\ndef main():\n    tool = Tool()\n    print(tool)\n    tool.run()\n",
    "CMakeLists.txt": """\
# Build.
set(P
  -mem2reg
  -dce)
function(idle)
  message("idle")
endfunction()
add_custom_command(OUTPUT b.ll COMMAND opt ${P} a.ll)
""",
    "ci.yml": """\
jobs:
  test:
    steps:
      # First.
      - run: |
          opt -passes=sro a.ll
          opt -dce a.ll
      - run: >
          opt -sroa
          -gvn a.ll
""",
    "a.cpp": """\
// A test.
int idle(int x) {
  return x;
}
void f(ModulePassManager &M) {
  // Fill it.
  PB.parsePassPipeline(M, "simplify-cfg");
}
""",
}
LINES = [
    *["", "", "# a note", "# it's a note", "// a note", "# FLAGS and BASE", "/*", "*/", "'", "# \\", "x = 1"],
    *["# pipelint: ignore", "# pipelint: ignore-file[legacy-flag]", "# XFAIL: *", "count = 2", "print('a')"],
    *["# RUN: opt -passes=sro %s", "// RUN: opt -dce %s", "echo $FLAGS", "P=dce", "return", "import user"],
    *["self.passes = []", "self.passes.append('gv')", "BASE.append('-gvn')", "print(BASE)", "self.run()"],
    *["tool.passes = ['sro']", "x = ['-mem2reg', '-loop-unswitch']", "import os as subprocess", "idle"],
]


def edited(text, rng):
    lines = text.split("\n")
    at = rng.randrange(len(lines))
    line = lines[at]
    margin = line[: len(line) - len(line.lstrip())]
    column = rng.randint(0, len(line))
    lines[at : at + 1] = rng.choice(
        [
            [margin + rng.choice(LINES), line],
            [margin + rng.choice(LINES), line],
            [margin + rng.choice(LINES[:5]), line],
            [rng.choice(LINES[:5]), line],
            [line.replace("# ", "", 1)],
            [f"{margin}# {line.lstrip()}"],
            [f"{line} # a note"],
            [line[:column] + rng.choice("x #") + line[column:]],
            [],
        ]
    )
    return "\n".join(lines)


def new_view(path):
    return View(str(path), Configuration().project(str(path), str(path.parent)), "utf-16")


def request(path, line=0):
    rest = types.Range(types.Position(line, 0), types.Position(10**6, 0))
    document = types.TextDocumentIdentifier(path.as_uri())
    return types.CodeActionParams(document, rest, types.CodeActionContext([]))


def offered(view, checked, params):
    try:
        return list(actions.code_actions(checked, params))
    except Outdated:
        return list(actions.code_actions(view.evaluated(), params))


def hinted(checked):
    found = hints(checked.source, Span(0, 10**6)) if checked.source else []
    return [(checked.range(Span(at, at)), label) for at, label, _ in found]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", [name for name in PROJECT if name != "pipelint.toml"])
def test_random_edits_of_open_files(tmp_path, name, seed):
    plant(tmp_path, PROJECT)
    rng, path = random.Random(f"{name}{seed}"), tmp_path / name
    view = new_view(path)
    family = [str(tmp_path / other) for other in PROJECT if other[-3:] == name[-3:]]
    first = texts = {other: (tmp_path / other).read_text() for other in family}
    for _ in range(25):
        changed = rng.choice([str(path), *family])
        texts = first if rng.random() < 0.1 else {**texts, changed: edited(texts[changed], rng)}
        fresh = new_view(path)
        kept, expected = view.checked(texts), fresh.checked(texts)
        assert diagnostics(kept) == diagnostics(expected), texts
        assert hinted(kept) == hinted(expected), texts
        if rng.random() < 0.5:
            params = request(path, rng.choice([0, rng.randrange(30)]))
            assert offered(view, kept, params) == offered(fresh, expected, params), texts


@pytest.mark.asyncio(loop_scope="module")
async def test_random_edits_beside_changes_on_disk(edit, client, tmp_path):
    plant(tmp_path, PROJECT)
    rng, path = random.Random(0), tmp_path / "run.sh"
    document = await edit("run.sh", PROJECT["run.sh"])
    for turn in range(12):
        if turn % 3 == 2:
            flags = rng.choice(["-dce", "-passes=sro", "'-sroa -gvn'"])
            plant(tmp_path, {"flags.sh": "#\n" * turn + f"FLAGS={flags}\nP=gv{turn}\n"})
        await document.hold(edited(document.text, rng) + f"# {turn}\n")
        fresh = new_view(path)
        expected = fresh.checked({str(path): document.text})
        found = await client.text_document_code_action_async(request(path))
        assert list(map(texts_of, found)) == list(map(texts_of, offered(fresh, expected, request(path))))
        told = [(each.range, each.message) for each in diagnostics(expected)]
        await until(lambda told=told: [(each.range, each.message) for each in document.diagnostics] == told)


def texts_of(action):
    return action.title, {uri: list(edits) for uri, edits in action.edit.changes.items()}


@pytest.mark.parametrize(
    ("name", "old", "new", "is_evaluated"),
    [
        ("tool.py", "import subprocess", "# Runs opt.\n\nimport subprocess", False),
        ("tool.py", "The second.", "The last of the passes.", False),
        ("tool.py", "count = len(name)", "count = len(name.strip()) + 1\n        print('hello')", False),
        ("tool.py", "count = len(name)", "count = len(name", True),
        ("tool.py", "size = 1", "size = 1\n        self.passes = []", True),
        ("tool.py", "'''\nsroa", "'''\n# sroa", True),
        ("run.sh", "echo idle", "echo idle twice", False),
        ("run.sh", "dce,simplify-cfg", "# a note\ndce,simplify-cfg", True),
        ("run.sh", "opt -passes=gv", "\nopt -passes=gv", True),
        ("Makefile", "# Rules.", "# The rules.\n", False),
        ("CMakeLists.txt", "# Build.", "# The build.\n", False),
        ("ci.yml", "# First.", "# The first.", False),
        ("a.cpp", "Fill it", "Fill the manager", False),
        ("a.cpp", "return x;", "return x + 1;", False),
    ],
)
def test_which_edits_are_evaluated(tmp_path, name, old, new, is_evaluated):
    plant(tmp_path, PROJECT)
    view, path, text = new_view(tmp_path / name), str(tmp_path / name), PROJECT[name]
    before = view.checked({path: text}).source
    assert (view.checked({path: text.replace(old, new)}).source is not before) == is_evaluated


def test_a_blank_line_parts_the_lost_names_of_a_list(tmp_path):
    view, text = new_view(path := tmp_path / "a.cmake"), "unknown(\n  -mem2reg\n  -dce\n  -gvn)\n"
    view.checked({str(path): text})
    texts = {str(path): text.replace("-dce", "\n  -dce")}
    assert diagnostics(view.checked(texts)) == diagnostics(new_view(path).checked(texts))


def test_a_converter_stays_below_the_comments_at_the_top(tmp_path):
    view, text = new_view(path := tmp_path / "a.sh"), "# A.\n# B.\n# C.\nF=-dce\nopt $F\nopt $F -gvn\n"
    assert offered(view, view.checked({str(path): text}), request(path))
    texts, fresh = {str(path): text.replace("# B.", "")}, new_view(path)
    kept, expected = (offered(each, each.checked(texts), request(path)) for each in (view, fresh))
    assert kept == expected


def test_an_edit_of_an_included_listfile_decides_whether_a_source_is_built(tmp_path):
    build = "if(LLVM_VERSION_MAJOR LESS {})\n  add_library(a a.cpp)\nendif()\n".format
    code = '#include "llvm/Passes/PassPlugin.h"\n'
    listfile = "find_package(LLVM)\ninclude(more.cmake)\n"
    plant(tmp_path, {"pipelint.toml": "", "CMakeLists.txt": listfile, "more.cmake": build(23), "a.cpp": code})
    view, texts = new_view(tmp_path / "a.cpp"), {str(tmp_path / "a.cpp"): code}
    assert view.checked(texts).shown
    assert not view.checked({**texts, str(tmp_path / "more.cmake"): build(12)}).shown


def test_a_script_that_does_not_read_the_edited_file_is_not_run_again(tmp_path):
    plant(tmp_path, {**PROJECT, "run.sh": "make -C lib P=-dce\n", "lib/Makefile": "a:\n\topt $(P) a.ll\n"})
    view, path, text = new_view(tmp_path / "Makefile"), str(tmp_path / "Makefile"), PROJECT["Makefile"]
    before, after = (view.checked({path: each}).source.analysis for each in (text, text.replace("dce", "dc")))
    assert after.script(str(tmp_path / "run.sh")) is before.script(str(tmp_path / "run.sh"))
    assert after.script(path) is not before.script(path)
