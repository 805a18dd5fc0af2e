"""The new code with llvmlite, which takes no text: its new managers have a method for each pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pipelint.llvm.catalog import api
from pipelint.llvm.catalog.release import split_name
from pipelint.llvm.resolve.nodes import leaves
from pipelint.model import Release, Unwritable
from pipelint.ports.writer import Passes, Writer, grouped, host_risks

_TUNING = {
    "no-unrolling": "loop_unrolling",
    "loop-vectorization": "loop_vectorization",
    "slp-vectorization": "slp_vectorization",
    "inlining": "inlining_threshold",
}
_LOST_SIZE = 48  # the minor version of llvmlite that has no size level
_AS_THE_METHOD = (None, "no-verify-fixpoint")  # only the text of a pipeline turns that check on


def _is_default(passes: Passes | None) -> bool:
    return passes is not None and passes.text.startswith("default<")


def methods(passes: Passes, on_functions: bool, release: Release, risks: list[str]) -> Iterator[str]:
    """Those of the new manager that add the passes. What they do otherwise is added to `risks`."""
    for leaf in leaves(passes.nodes):
        name, parameters = split_name(leaf.name)
        if name == "gvn" and not api.llvmlite_method(name, on_functions, release):
            name = "newgvn"
            risks.append("llvmlite cannot add `gvn`, and `newgvn` is another pass")
        if (method := api.llvmlite_method(name, on_functions, release)) is None:
            raise Unwritable(f"llvmlite for LLVM {release} has no method that adds `{name}`")
        if parameters not in _AS_THE_METHOD:
            risks.append(f"llvmlite cannot give `{name}` the parameters `{parameters}`")
        yield method


class LlvmliteWriter(Writer):
    JOINS = False

    def _builder(self) -> str:
        """Each run adds callbacks to its builder, so one that is shared gets slower with every run."""
        given = ", ".join(map(self.fresh, ("target_machine", "tuning")))
        return f"{self.setting.namespace}.create_pass_builder({given})"

    def start(self, first: Passes | None, later: Sequence[Passes]) -> list[str]:
        setting, llvm = self.setting, self.setting.namespace
        if not llvm:
            raise Unwritable("llvmlite's functions are imported one by one")
        if setting.release < api.LLVMLITE[45]:
            raise Unwritable("llvmlite has all of its new pass manager only from 0.45 on")
        machine, tuning = self.fresh("target_machine"), self.fresh("tuning")
        lines = [f"{machine} = {setting.machine}"]
        if not setting.machine:
            self.risks += host_risks([first, *later] if first else later)
            # A call elsewhere may run only later, and a second one does no harm.
            lines = [
                f"{llvm}.initialize_native_target()",
                f"{machine} = {llvm}.Target.from_default_triple().create_target_machine()",
            ]
        levels = {"speed_level": setting.options.get("level")}
        size = setting.options.get("size", "0")
        if size == "2" and setting.newest < api.LLVMLITE[_LOST_SIZE]:
            levels = {"speed_level": "2", "size_level": size}  # llvmlite takes it only at this speed
        elif size != "0":
            self.risks.append(
                f"the size level is dropped, since llvmlite takes only 2, and none from 0.{_LOST_SIZE} on"
            )
        given = ", ".join(f"{name}={value}" for name, value in levels.items() if value)
        lines += [
            f"{tuning} = {llvm}.create_pipeline_tuning_options({given})",
            *(f"{tuning}.{name} = {value}" for name, value in self.tuned(_TUNING)),
        ]
        if _is_default(first) and setting.runs_again:
            raise Unwritable(
                "llvmlite aborts if its default pipeline runs twice: make a manager for each run"
            )
        if first and _is_default(first):
            rest = self.add(Passes("", first.nodes[1:]))
            return [*lines, f"{setting.name} = {self._builder()}.getModulePassManager()", *rest]
        unit = "function" if setting.on_functions else "module"
        lines.append(f"{setting.name} = {llvm}.create_new_{unit}_pass_manager()")
        return lines + self.add(first) if first else lines

    def add(self, passes: Passes) -> list[str]:
        if _is_default(passes):
            raise Unwritable("llvmlite cannot add its default pipeline to a manager that holds other passes")
        names = methods(passes, self.setting.on_functions, self.setting.newest, self.risks)
        return [f"{self.setting.name}.{name}()" for name in names]

    def run(self, target: str, is_last: bool) -> list[str]:
        run = f"{self.setting.name}.run({target}, {self._builder()})"
        if self.setting.on_functions:
            return [f"if not {grouped(target)}.is_declaration:", f"\t{run}"]
        return [run]
