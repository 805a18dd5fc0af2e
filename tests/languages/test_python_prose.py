"""A law: comments and docstrings change no finding in Python."""

import random
import re

import pytest

from pipelint.findings.checking import check
from tests.flow import programs
from tests.scanning import source_of

# Each would matter if it were code.
PROSE = (
    "these yield smaller code",
    "try: break or return",
    "global F, TABLE",
    "F.append('-gvn')",
    "self.flags = ['-gvn']",
    "def str(x): def dedent(x):",
    "p.add_argument('--flags', default='-gvn')",
    "pm = PassManager('func.func') in mlir",
    "llvm-config --version",
    "opt -passes=bogus (with [brackets",
    "it's for llvmlite's create_module_pass_manager()",
)
WRITTEN = {
    "loop": """
for flag in ["-dce", "-gvn"]:
    try:
        subprocess.run(["opt", flag])
    except OSError:
        pass
""",
    "option": """
p.add_argument(
    "--flags",
    default="-dce",
)
os.system(f"opt {args.flags} in.ll")
""",
    "object": """
class Tool:
    def __init__(self):
        self.flags = ["-dce"]
    def other(self):
        pass
    def run(self):
        subprocess.run(["opt", *self.flags, str("-gvn")])
""",
    "output": """
kind = subprocess.check_output(
    ["uname"],
)
if int(kind) < 15:
    os.system("opt -dce in.ll")
""",
    "bindings": """
from mlir.passmanager import PassManager
pm = PassManager(
    "builtin.module",
)
pm.add("func.func(cse),no-such-pass")
""",
}


def generated(seed):
    pick = random.Random(seed).choice
    while len(files := programs.python(pick).files) > 1:
        pass
    return files["run.py"]


TEXTS = {name: f"import os, subprocess{text}" for name, text in WRITTEN.items()}
TEXTS |= {f"seed {seed}": generated(seed) for seed in range(30)}


def with_prose(text, pick):
    lines = [f'"""{pick(PROSE)}\n"""']
    for line in text.splitlines():
        margin = re.match(" *", line)[0]
        lines += [f"{pick(('', margin))}# {pick(PROSE)}", f"{line}  # {pick(PROSE)}"]
        if line.lstrip().startswith(("def ", "class ")):
            lines += [f'{margin}    """', *(f"{margin}    {prose}" for prose in PROSE), '"""']
    return "\n".join(lines)


def outcome(text):
    source = source_of("run.py", text)
    found = (finding for finding in check(source))
    findings = [(f.rule, f.severity, re.sub(r"line \d+", "", f.message)) for f in found]
    return findings, [(site.command.words, site.assumes_external_write) for site in source.sites]


@pytest.mark.parametrize("name", TEXTS)
def test_comments_and_docstrings_change_no_finding(name):
    expected, pick = outcome(TEXTS[name]), random.Random(name).choice
    assert expected[0] or name not in WRITTEN
    for _ in range(3):
        assert outcome(text := with_prose(TEXTS[name], pick)) == expected, text
