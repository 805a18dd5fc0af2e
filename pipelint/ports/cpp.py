"""The new code in C++: a `PassBuilder` with its analysis managers, which fills a manager from text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.model import HOLE
from pipelint.ports.c import including
from pipelint.ports.verdict import FIRST_RUNNING_TEXT
from pipelint.ports.writer import Passes, Writer, around_level, grouped, quoted
from pipelint.text.statements import INDENT

_ANALYSES = {"Loop": "LAM", "Function": "FAM", "CGSCC": "CGAM", "Module": "MAM"}
_TUNING = {
    "no-unrolling": "LoopUnrolling",
    "loop-vectorization": "LoopVectorization",
    "loop-interleaving": "LoopInterleaving",
    "slp-vectorization": "SLPVectorization",
    "merge-functions": "MergeFunctions",
}
_CLASHING = re.compile(r"\b(?<!::)(?:OptimizationLevel|PassBuilder|PipelineTuningOptions)\b")


class CppWriter(Writer):
    FIRST_ALIAS_PIPELINE = FIRST_RUNNING_TEXT
    importing = staticmethod(including)

    @property
    def _llvm(self) -> str:
        is_open = re.search(r"(?m)^using namespace llvm;", self.page.text)
        return "" if is_open and not re.search(r"using [\w: ]*legacy", self.page.text) else "llvm::"

    def _machine(self) -> str:
        """`&*TM` suits every kind of pointer, and a plain one needs neither sign."""
        machine = self.setting.machine
        declaration = rf"TargetMachine ?\* ?{re.escape(machine[2:])}\b"
        is_plain = machine.startswith("&*") and re.search(declaration, self.page.text)
        return machine[2:] if is_plain else machine or "nullptr"

    def start(self, first: Passes | None, later: Sequence[Passes]) -> list[str]:
        llvm, setting = self._llvm, self.setting
        self.imports += ["llvm/Passes/PassBuilder.h", "llvm/Passes/StandardInstrumentations.h"]
        if not llvm and "llvm/Passes/" not in self.page.text and (own := _CLASHING.search(self.page.text)):
            self.risks.append(
                f"the new headers declare `llvm::{own[0]}`, which may make `{own[0]}` ambiguous"
            )
        managers = {unit: self.fresh(name) for unit, name in _ANALYSES.items()}
        builder, callbacks, optnone = map(self.fresh, ("PB", "PIC", "OptNone"))
        tuned = self.tuned(_TUNING)
        tuning = self.fresh("PTO") if tuned else f"{llvm}PipelineTuningOptions()"
        return [
            "// Like the legacy pass manager, leave `optnone` functions alone.",
            f"{llvm}OptNoneInstrumentation {optnone}(/*DebugLogging=*/false);",
            f"{llvm}PassInstrumentationCallbacks {callbacks};",
            f"{optnone}.registerCallbacks({callbacks});",
            *[f"{llvm}PipelineTuningOptions {tuning};"] * bool(tuned),
            *(f"{tuning}.{member} = {value};" for member, value in tuned),
            f"{llvm}PassBuilder {builder}({self._machine()}, {tuning}, {{}}, &{callbacks});",
            *(f"{llvm}{unit}AnalysisManager {name};" for unit, name in managers.items()),
            *(self._aliasing() if setting.alias_pipeline else ()),
            *(f"{builder}.register{unit}Analyses({name});" for unit, name in reversed(managers.items())),
            f"{builder}.crossRegisterProxies({', '.join(managers.values())});",
            f"{llvm}{'Function' if setting.on_functions else 'Module'}PassManager {setting.name};",
            *(self.add(first) if first else ()),
        ]

    def _aliasing(self) -> list[str]:
        """The first that is registered stays, so this has to come before the builder's default."""
        llvm, name, text = self._llvm, self.fresh("AAM"), self.setting.alias_pipeline
        self.imports.append("llvm/Analysis/AliasAnalysis.h")
        return [
            f"{llvm}AAManager {name};",
            f'{llvm}cantFail({self.fresh("PB")}.parseAAPipeline({name}, "{text}"));',
            f"{self.fresh('FAM')}.registerPass([&] {{ return std::move({name}); }});",
        ]

    def add(self, passes: Passes) -> list[str]:
        error, text = self.fresh("Err"), passes.text
        if HOLE in text:
            text = f'" + std::to_string(unsigned({self.level})) + "'.join(around_level(text))
        head = f"if (llvm::Error {error} = {self.fresh('PB')}.parsePassPipeline({self.setting.name}, "
        parse, *rest = quoted(head, text, "))") if HOLE not in passes.text else [f'{head}"{text}"))']
        return [parse, *(INDENT + line for line in rest), self._giving_up()]

    def _giving_up(self) -> str:
        return f"{INDENT}{self._llvm}report_fatal_error(std::move({self.fresh('Err')}));"

    def run(self, target: str, is_last: bool) -> list[str]:
        analyses = self.fresh("FAM" if self.setting.on_functions else "MAM")
        lines = [f"{self.setting.name}.run({target}, {analyses});"]
        if self.setting.on_functions:
            # The legacy manager read the body of a lazily loaded function, and passed over one that has none.
            member = f"{grouped(target[1:])}->" if target.startswith("*") else f"{grouped(target)}."
            lines = [
                f"if (llvm::Error {self.fresh('Err')} = {member}materialize())",
                self._giving_up(),
                f"if (!{member}isDeclaration())",
                INDENT + lines[0],
            ]
        # The legacy manager kept no analysis from one run to the next, and other code may change the IR.
        return [*lines, f"{analyses}.clear();"]
