"""Which pass each function makes, found by compiling a call of it and asking the pass for its flag."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pipelint.binaries.binary import execute
from pipelint.model import PipelintError
from probes.api.headers import BUILDER, Declaration, Parameter
from probes.api.installation import Installation

_DRIVER = Path(__file__).with_name("driver.cpp")
_VALUES = {
    "LLVMPassManagerRef": "manager()",
    "LLVMTargetMachineRef": "machine()",
    "LLVMTargetLibraryInfoRef": "libraryInfo()",
    "raw_ostream &": "nulls()",
}
_OPPOSITE = {"true": "false", "false": "true"}


class Trial(NamedTuple):
    name: str
    setting: str  # such as `UseMemorySSA=true`; empty for the call with every default
    code: str


def flags(llvm: Installation, declarations: Sequence[Declaration]) -> dict[tuple[str, str], str]:
    """By function and setting. A call that does not compile, crashes, or makes no known pass is left out."""
    trials = [trial for declaration in declarations for trial in _trials(declaration)]
    registry = (llvm.include / "llvm/InitializePasses.h").read_text()
    groups = re.findall(r"void (initialize\w+(?<!Pass))\(PassRegistry", registry)
    lines = [
        f'#include "{_DRIVER}"',
        *(f'#include "{header}"' for header in sorted({each.header for each in declarations})),
        "int main() {",
        *(f"{name}(*PassRegistry::getPassRegistry());" for name in groups if llvm.exports(name)),
        *(f"apart({index}, [] {{ {trial.code}; }});" for index, trial in enumerate(trials)),
        "}",
    ]
    found: dict[tuple[str, str], str] = {}
    for index, flag in re.findall(r"^pass ([0-9]+) (\S+)$", _run(llvm, lines), re.MULTILINE):
        found.setdefault(trials[int(index)][:2], flag)
    return found


def _trials(declaration: Declaration) -> Iterator[Trial]:
    name, _, parameters, _ = declaration
    if BUILDER in name or not name.startswith(("LLVMAdd", "create")):
        return

    def call(*arguments: str) -> str:
        text = f"{name}({', '.join(arguments)})"
        return f"report({text})" if name.startswith("create") else text

    yield Trial(name, "", call(*(_value(each) for each in parameters if not each.default)))
    for index, parameter in enumerate(parameters):
        if opposite := _OPPOSITE.get(parameter.default):
            before = map(_value, parameters[:index])
            yield Trial(name, f"{parameter.name}={opposite}", call(*before, opposite))


def _value(parameter: Parameter) -> str:
    return parameter.default or _VALUES.get(parameter.type, f"blank<{parameter.type}>()")


def _run(llvm: Installation, lines: list[str]) -> str:
    """Drops the calls that the compiler blames, until the rest compile."""
    with tempfile.TemporaryDirectory() as scratch:
        source, program = Path(scratch, "calls.cpp"), Path(scratch, "calls")
        while True:
            source.write_text("\n".join(lines))
            done = llvm.compile(source, program)
            if done.returncode == 0:
                ran = execute(str(program), [])
                if ran.code:
                    raise PipelintError(f"the calls of LLVM {llvm.release} did not run:\n{ran.log[-3000:]}")
                return ran.out.decode(errors="replace")
            blamed = {int(line) - 1 for line in re.findall(r"calls\.cpp:([0-9]+):", done.stderr)}
            kept = [line for at, line in enumerate(lines) if at not in blamed or not line.startswith("apart")]
            if kept == lines:
                raise PipelintError(f"cannot compile against LLVM {llvm.release}:\n{done.stderr[:3000]}")
            lines = kept
