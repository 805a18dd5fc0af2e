"""The new code with llvmlite, which takes no text: its new managers have a method for each pass."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.llvm.catalog import api
from pipelint.llvm.catalog.release import split_name
from pipelint.llvm.resolve.nodes import leaves
from pipelint.model import Edit, Span, Unwritable
from pipelint.sequences.writer import Passes, Writer, grouped, host_risks
from pipelint.text.statements import Page

_TUNING = {
    "no-unrolling": "loop_unrolling",
    "loop-vectorization": "loop_vectorization",
    "slp-vectorization": "slp_vectorization",
    "inlining": "inlining_threshold",
}
_INITIALIZE = re.compile(
    r"(?P<opening>:[ \t]*\r?\n)?^(?P<indent>[ \t]*)"
    r"(?P<call>(?:llvmlite\.)?(?:llvm|ll|binding)\.initialize\(\))"
    r"(?=[ \t]*(?:#.*)?\r?$\s*?(?P<next>[ \t]*)(?:\S|\Z))",
    re.MULTILINE,
)
_AS_THE_METHOD = (None, "no-verify-fixpoint")  # only the text of a pipeline turns that check on


def _is_default(passes: Passes | None) -> bool:
    return passes is not None and passes.text.startswith("default<")


class LlvmliteWriter(Writer):
    JOINS = False

    def start(self, first: Passes | None, later: Sequence[Passes]) -> list[str]:
        setting, llvm = self.setting, self.setting.namespace
        if not llvm:
            raise Unwritable("llvmlite's functions are imported one by one")
        if setting.release < api.LLVMLITE[45]:
            raise Unwritable("llvmlite has all of its new pass manager only from 0.45 on")
        tuning, builder, lines = self.fresh("tuning"), self.fresh("pass_builder"), []
        if not (machine := setting.machine):
            self.risks += host_risks([first, *later] if first else later)
            machine = self.fresh("target_machine")
            lines += [f"{llvm}.initialize_native_target()"] * (
                "initialize_native_target" not in self.page.text
            )
            lines.append(f"{machine} = {llvm}.Target.from_default_triple().create_target_machine()")
        levels = {"speed_level": setting.options.get("level"), "size_level": setting.options.get("size")}
        if levels["size_level"] == "2":  # llvmlite takes it only at this speed
            levels["speed_level"] = "2"
        elif levels.pop("size_level") not in (None, "0"):
            self.risks.append("the size level is dropped, since llvmlite 0.45 aborts on a size level of 1")
        given = ", ".join(f"{name}={value}" for name, value in levels.items() if value)
        lines += [
            f"{tuning} = {llvm}.create_pipeline_tuning_options({given})",
            *(f"{tuning}.{name} = {value}" for name, value in self.tuned(_TUNING)),
            f"{builder} = {llvm}.create_pass_builder({machine}, {tuning})",
        ]
        if _is_default(first) and setting.runs_again:
            raise Unwritable(
                "llvmlite aborts if its default pipeline runs twice: make a manager for each run"
            )
        if _is_default(first):
            rest = self.add(Passes("", first.nodes[1:])) if first else []
            return [*lines, f"{setting.name} = {builder}.getModulePassManager()", *rest]
        unit = "function" if setting.on_functions else "module"
        return [
            *lines,
            f"{setting.name} = {llvm}.create_new_{unit}_pass_manager()",
            *(self.add(first) if first else ()),
        ]

    def add(self, passes: Passes) -> list[str]:
        if _is_default(passes):
            raise Unwritable("llvmlite cannot add its default pipeline to a manager that holds other passes")
        lines = []
        for leaf in leaves(passes.nodes):
            name, parameters = split_name(leaf.name)
            if name == "gvn" and not api.llvmlite_method(name, self.setting.on_functions):
                name = "newgvn"
                self.risks.append("llvmlite cannot add `gvn`, and `newgvn` is another pass")
            if (method := api.llvmlite_method(name, self.setting.on_functions)) is None:
                raise Unwritable(f"llvmlite has no method that adds `{name}`")
            if parameters not in _AS_THE_METHOD:
                self.risks.append(f"llvmlite cannot give `{name}` the parameters `{parameters}`")
            lines.append(f"{self.setting.name}.{method}()")
        return lines

    def run(self, target: str, is_last: bool) -> list[str]:
        run = f"{self.setting.name}.run({target}, {self.fresh('pass_builder')})"
        return (
            [f"if not {grouped(target)}.is_declaration:", f"\t{run}"] if self.setting.on_functions else [run]
        )

    @classmethod
    def importing(
        cls, page: Page, imports: Sequence[str], edits: Sequence[Edit], places: Sequence[int]
    ) -> list[Edit]:
        """From 0.45 on, `initialize()` raises. The functions that initialize a target stay."""
        found = []
        for match in _INITIALIZE.finditer(page.text):
            is_alone = match["opening"] and len(match["next"]) < len(match["indent"])
            found.append(page.replace(Span(*match.span("call")), ["pass"] * bool(is_alone)))
        return found
