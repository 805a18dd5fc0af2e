"""The new code with go-llvm: one string, which `Module.RunPasses` runs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.model import HOLE, Edit, Span, Unwritable, apply_edits
from pipelint.ports.layout import code
from pipelint.ports.writer import Passes, Writer, around_level, binding_name, grouped, quoted
from pipelint.text.statements import INDENT, Page


class GoWriter(Writer):
    EVERY_FUNCTION = (
        r"for (\w+) := (?P<module>[\w.]+)\.FirstFunction\(\); !\1\.IsNil\(\); "
        r"\1 = \w+\.NextFunction\(\1\) \{ (?:if \1\.IsDeclaration\(\) \{ continue \} )?@ \}"
    )

    def _assigned(self, sign: str, text: str) -> list[str]:
        head = f"{self.fresh('passes')} {sign} "
        if HOLE not in text:
            first, *rest = quoted(head, text, "", " +")
            return [f"{first} {rest[0].lstrip()}", *rest[1:]] if rest else [first]
        self.imports.append("strconv")
        before, after = around_level(text)
        return [f'{head}"{before}" + strconv.Itoa(int({self.level})) + "{after}"']

    def start(self, first: Passes | None, later: Sequence[Passes]) -> list[str]:
        if self.setting.on_functions:
            raise Unwritable("it runs on single functions, and go-llvm runs a pipeline only on a module")
        if not self.setting.namespace:
            raise Unwritable("it stands in the binding itself, or imports that without a name")
        options, tuned = self.fresh("options"), self.tuned({"no-unrolling": "SetLoopUnrolling"})
        return [
            *self._assigned(":=", first.text if first else self.nothing),
            f"{options} := {self.setting.namespace}.NewPassBuilderOptions()",
            f"defer {options}.Dispose()",
            *(f"{options}.{name}({value})" for name, value in tuned),
        ]

    def add(self, passes: Passes) -> list[str]:
        return self._assigned("+=", f",{passes.text}")

    def run(self, target: str, is_last: bool) -> list[str]:
        machine = self.setting.machine or f"{self.setting.namespace}.TargetMachine{{}}"
        given = ", ".join([self.fresh("passes"), machine, self.fresh("options")])
        return [f"if err := {grouped(target)}.RunPasses({given}); err != nil {{", f"{INDENT}panic(err)", "}"]

    @staticmethod
    def importing(page: Page, names: Sequence[str], edits: Sequence[Edit], places: list[int]) -> list[Edit]:
        package, after = binding_name(page.text), Page(apply_edits(page.text, page.tidied(edits)))
        line = re.search(r'(?m)^[ \t]*((?:\w+ ){0,2}"[^"]*llvm")', page.text)
        if line and not re.search(rf"\b{package}\.", code(after, Span(0, len(after.text)))):
            return [page.replace(Span(*line.span(1)), [])]  # Go refuses an import that nothing uses.
        first = re.search(r"(?m)^import (\(\r?\n)?", page.text)
        missing = [name for name in names if not re.search(rf'(?m)^(?:import)?\s*"{name}"', page.text)]
        if first is None or not missing:
            return []
        at = first.end() if first[1] else first.start()
        lines = [f'{INDENT if first[1] else "import "}"{name}"' for name in dict.fromkeys(missing)]
        return [Edit(Span(at, at), page.lines(lines, ""))]
