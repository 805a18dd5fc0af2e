"""The new code in C: one string, which `LLVMRunPasses` runs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.languages.compiled.preprocessor import Branches, preprocess
from pipelint.llvm.catalog import api
from pipelint.model import HOLE, Edit, Release, Span, Unwritable
from pipelint.ports.writer import Passes, Writer, around_level, grouped, quoted
from pipelint.text.statements import INDENT, Page

SETTERS = {
    "no-unrolling": "LLVMPassBuilderOptionsSetLoopUnrolling",
    "inlining": "LLVMPassBuilderOptionsSetInlinerThreshold",
}
ALIAS_SETTER = "LLVMPassBuilderOptionsSetAAPipeline"
_DIGITS = 10  # of a level that is printed into the string
FIRST_THRESHOLD, FIRST_ALIAS_SETTER = Release(17), Release(20)


def runner(on_functions: bool, release: Release) -> str:
    name = "LLVMRunPassesOnFunction" if on_functions else "LLVMRunPasses"
    function = api.function(name)
    if function and not api.has(function.releases, release):
        raise Unwritable(f"it runs on single functions, for which LLVM {release} has no `{name}`")
    return name


def setters(release: Release) -> dict[str, str]:
    return SETTERS if release >= FIRST_THRESHOLD else {"no-unrolling": SETTERS["no-unrolling"]}


def included(page: Page, places: list[int]) -> list[tuple[str, Span]]:
    """The headers above these places that are compiled whenever they are, each with its directive."""
    _, conditionals, _, includes = preprocess(page.text)
    branches = Branches(conditionals)
    around = [branches.at(place) for place in places]
    return [
        (page.text[path.start : path.end], directive)
        for path, directive in includes
        if path.start < min(places)
        and all(inner[: len(outer)] == outer for outer in [branches.at(path.start)] for inner in around)
    ]


def including(page: Page, names: Sequence[str], edits: Sequence[Edit], places: list[int]) -> list[Edit]:
    """Each goes among the includes of its kind that are compiled whenever the new code is."""
    seen, added = included(page, places), []
    for header in sorted(set(names) - {path for path, _ in seen}, key=lambda path: ("/" not in path, path)):
        kin = [entry for entry in seen if entry[0].startswith("llvm") == header.startswith("llvm")]
        kin = [entry for entry in kin if header.startswith("llvm") or page.text[entry[1].end - 1] == ">"]
        earlier = [entry for entry in kin if entry[0] < header] or ([] if kin else seen)
        if earlier:
            end = page.text.find("\n", earlier[-1][1].end) + 1
        else:
            end = page.line_start(kin[0][1].start if kin else 0)
        in_quotes = header.startswith("llvm") and any(page.text[at.end - 1] == '"' for _, at in kin[-1:])
        line = f'#include "{header}"' if in_quotes else f"#include <{header}>"
        added.append(Edit(Span(end, end), line + page.newline))
    return added


class CWriter(Writer):
    FIRST_ALIAS_PIPELINE = FIRST_ALIAS_SETTER
    EVERY_FUNCTION = (
        r"for ?\((?:LLVMValueRef|auto) (\w+) ?= ?LLVMGetFirstFunction\((?P<module>[\w.>-]+)\); ?"
        r"\1(?: ?!= ?(?:NULL|nullptr|0))?; ?\1 ?= ?LLVMGetNextFunction\(\1\)\) ?\{? ?"
        r"(?:if ?\(LLVMIsDeclaration\(\1\)\) ?\{? ?continue; ?\}? ?|if ?\(!LLVMIsDeclaration\(\1\)\) ?)?"
        r"@ ?\}?"
    )
    importing = staticmethod(including)

    def start(self, first: Passes | None, later: Sequence[Passes]) -> list[str]:
        name = self.fresh("passes")
        rest: list[str] = []
        if first and HOLE in first.text:
            later, rest = [first, *later], self.add(first)
            first = None
        text = first.text if first else self.nothing
        if not later:
            return quoted(f"const char *{name} = ", text, ";")
        needed = len(text) + 1 + sum(len(p.text) + 1 + _DIGITS * p.text.count(HOLE) for p in later)
        # Twice the room, so that a pass which is added later still fits.
        return [*quoted(f"char {name}[{max(256, 2 << needed.bit_length())}] = ", text, ";"), *rest]

    def add(self, passes: Passes) -> list[str]:
        name = self.fresh("passes")
        self.imports.append("string.h")
        if HOLE not in passes.text:
            return quoted(f"strcat({name}, ", f",{passes.text}", ");")
        text = "%u".join(around_level(passes.text))
        level = f", (unsigned){grouped(self.level)});"
        return quoted(f"sprintf({name} + strlen({name}), ", f",{text}", level)

    def run(self, target: str, is_last: bool) -> list[str]:
        setting = self.setting
        options, error, message = map(self.fresh, ("options", "error", "message"))
        self.imports += ["llvm-c/Transforms/PassBuilder.h", "stdio.h", "stdlib.h"]
        given = ", ".join([target, self.fresh("passes"), setting.machine or "NULL", options])
        tuned = self.tuned(setters(setting.release))
        if setting.alias_pipeline:
            tuned.append((ALIAS_SETTER, f'"{setting.alias_pipeline}"'))
        lines = [
            f"LLVMPassBuilderOptionsRef {options} = LLVMCreatePassBuilderOptions();",
            *(f"{setter}({options}, {value});" for setter, value in tuned),
            f"LLVMErrorRef {error} = {runner(setting.on_functions, setting.release)}({given});",
            f"LLVMDisposePassBuilderOptions({options});",
            f"if ({error}) {{",
            f"{INDENT}char *{message} = LLVMGetErrorMessage({error});",
            f'{INDENT}fprintf(stderr, "%s\\n", {message});',
            f"{INDENT}LLVMDisposeErrorMessage({message});",
            f"{INDENT}abort();",
            "}",
        ]
        if setting.on_functions:  # the legacy manager passed over a function with no body
            return [f"if (!LLVMIsDeclaration({target})) {{", *(INDENT + line for line in lines), "}"]
        needs_scope = not is_last or re.search(r"\bgoto\b", self.page.text)
        return ["{", *(INDENT + line for line in lines), "}"] if needs_scope else lines
