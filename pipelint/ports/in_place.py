"""The port that follows no manager: each call of a file is rewritten where it stands, for a stand-in.

It goes by the words of the file, since it must also reach macros and code that never runs.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from os.path import basename
from typing import NamedTuple

from pipelint.dialect import storage
from pipelint.languages.pass_api import Api, ApiCall, Around, Role, form_of
from pipelint.llvm.catalog import api as catalog
from pipelint.llvm.migrate.aliasing import OF_METADATA
from pipelint.llvm.resolve.nodes import leaves
from pipelint.model import Edit, Span, Unwritable, local
from pipelint.ports.contents import bare, catalogued, contents
from pipelint.ports.layout import Target, code, holds, statement
from pipelint.ports.llvmlite import methods
from pipelint.ports.porting import WRITERS, loop_replaced, passes_of, walked
from pipelint.ports.rust import is_import
from pipelint.ports.stand_in import stand_in
from pipelint.ports.verdict import reaches
from pipelint.ports.writer import binding_name, grouped
from pipelint.sites.sequences import Step
from pipelint.text.statements import Page

_BUILDER = "PassManagerBuilder"
_MAY_MATTER = r"\w*(?:Pass|_pass)\w*|create\w+|add_\w*|LLVMAdd\w*|RunFunc|run_with_remarks"
_PATH = re.compile(r"(?:(?:::)?(?:\w+::)+|(?:\w+(?:\([^()]*\)|\[[^\[\]]*\])?(?:\.|->))*)\Z")
_TAKES_HANDLE = re.compile(r"LLVMAdd(?:TargetLibraryInfo|TargetData)?")  # the bare one is pasted in a macro
_DOCSTRING = re.compile(r"(\"{3}|'{3}).*?\1", re.DOTALL)
_CALLBACK = re.compile(rf"const [\w:]*{_BUILDER}")
_EXTENDED = re.compile(rf"RegisterStandardPasses|\bEP_\w+|add(?:Global)?Extension|{_CALLBACK.pattern}")


class Text(NamedTuple):
    path: str
    page: Page
    steps: Mapping[int, Step]  # by where their names start
    lacking: Collection[int] = ()  # the names that are reported
    kept: Sequence[Span] = ()  # what other ports replace


class Word(NamedTuple):
    """A name, with what stands around it."""

    name: str
    at: Span
    path: str  # its namespace or its receiver, with the last sign
    arguments: tuple[str, ...] | None  # None where it is not called
    end: int  # of the call

    @property
    def whole(self) -> Span:
        return Span(self.at.start - len(self.path), self.end)


def words(page: Page, plain: str, pattern: str) -> Iterator[Word]:
    """`plain` is the page without comments and strings."""
    for match in re.finditer(rf"\b(?:{pattern})\b", plain):
        path = _PATH.search(plain, max(match.start() - 200, 0), match.start())
        opening = re.compile(r"\s*\(").match(plain, match.end())
        depth, cuts = 0, [opening.end()] if opening else []
        for sign in re.compile(r"[][(){},]").finditer(plain, cuts[0]) if opening else ():
            depth += (sign[0] in "([{") - (sign[0] in ")]}")
            if depth < 0 or (depth == 0 and sign[0] == ","):
                cuts.append(sign.end())
            if depth < 0:
                break
        given = (page.text[start : end - 1].strip() for start, end in pairwise(cuts))
        arguments = tuple(filter(bare, given)) if opening else None
        yield Word(
            match[0], Span(*match.span()), path[0] if path else "", arguments, max([match.end(), *cuts])
        )


def as_statement(api: Api, plain: str, call: Span) -> Span | None:
    """None where the result of the call is used."""
    ending = r"(?=[ \t]*(?:[;}\r\n]|\Z))" if api in ("go", "llvmlite") else r"\s*;"
    after = re.compile(ending).match(plain, call.end)
    before = plain[max(call.start - 2000, 0) : call.start]
    starts_line = re.search(r"(?:\A|[^\s(\[,=&|?+!\\.])\s*\n[ \t]*\Z", before)
    if after and (starts_line or before.rstrip().endswith((";", "{", "}", ")", "else"))):
        return Span(call.start, after.end())
    return None


class Rewriting:
    """`edits` and `refusals` go by where the name starts."""

    def __init__(self, api: Api, file: Text, target: Target, runs_functions: bool) -> None:
        self.api, self.file, self.page, self.target = api, file, file.page, target
        self.runs_functions, self._stand_in = runs_functions, stand_in(api)
        self.plain = code(file.page, Span(0, len(file.page.text)))
        if api == "llvmlite":
            self.plain = _DOCSTRING.sub(lambda match: " " * len(match[0]), self.plain)
        self.edits: dict[int, Edit] = {}
        self.refusals: dict[int, str] = {}
        self.risks: dict[int, list[str]] = {}
        self.functions: list[str] = []  # to be defined below the stand-in
        self.headers: list[str] = []
        self.names_type: list[int] = []  # where a type or a function of the stand-in is named
        self.asks_aliasing = False
        self._flags: dict[str, dict[int, str]] = {}  # for each pipeline, the legacy flags of its calls
        for word in filter(self._is_open, words(file.page, self.plain, _MAY_MATTER)):
            try:
                if edit := self._edit(word, file.steps.get(word.at.start)):
                    self.edits[word.at.start] = edit
            except Unwritable as error:
                self.refusals[word.at.start] = str(error)
        self._refuse_merged()

    def _refuse_merged(self) -> None:
        """A pass that replaces two must not run twice. Both stay, or a second run would port the other."""
        for passes, flags in self._flags.items():
            for at in flags if len(set(flags.values())) > 1 else ():
                self.edits.pop(at, None)
                self.refusals[at] = f"`{passes}` takes the place of both this call and another"

    def _is_open(self, word: Word) -> bool:
        """Rust's imports are mended once the calls are."""
        step = self.file.steps.get(word.at.start)
        if step and not any(reaches(step, release) for release in self.target.releases):
            return False
        if self.api in ("inkwell", "llvm-sys") and is_import(self.page, word.at):
            return False
        return not any(holds(span, word.at) for span in self.file.kept)

    def _follows(self, offset: int, *endings: str) -> bool:
        return self.plain[max(offset - 200, 0) : offset].rstrip().endswith(endings)

    def qualify(self, prefix: str) -> None:
        for at in self.names_type:
            self.edits[at] = self.edits[at]._replace(text=prefix + self.edits[at].text)

    def _edit(self, word: Word, step: Step | None) -> Edit | None:
        name, renames = word.name, self._stand_in.renames
        is_c = name.startswith("LLVM")
        if is_c != (self.api in ("c", "llvm-sys")) and self.api != "cpp":
            return None
        if self.api == "cpp":
            return self._in_cpp(word, step)
        form = form_of(self.api, name)
        if is_c and (form or name in renames) and self._is_the_projects(word, step):
            raise Unwritable(f"the project declares `{name}` itself")
        if form and form.role is Role.RUN and "Func" in name and not self.runs_functions:
            return self._walk(word, step)
        if step and step.is_own:
            return None
        if f".{name}" in renames:
            return Edit(word.at, renames[f".{name}"])
        if name in renames and (is_c or self._is_of_binding(word, step)):
            if not renames[name]:
                return self._deleted(word, step)
            self.names_type.append(word.at.start)
            return Edit(Span(word.whole.start, word.at.end), renames[name])
        if name.startswith("add_") and self.plain[word.at.start - 1] in "\"'" and "getattr" in self.plain:
            raise Unwritable("it picks the methods that add its passes by their names")
        is_method = self._follows(word.at.start, ".")
        if form and form.role is Role.TARGET and is_method:
            return self._machine(word, word.path[:-1])
        if form and form.role is Role.ADD and (is_c or is_method) and catalogued(self._step(word).call):
            return self._added(word, step)
        if is_c and (form or _TAKES_HANDLE.fullmatch(name)):
            raise Unwritable(f"`{name}` needs a real legacy manager")
        if name == "run_with_remarks" or (form and form.role is Role.POPULATE and "lto" in name.lower()):
            raise Unwritable(f"its stand-in has nothing for `{name}`")
        return None

    def _is_the_projects(self, word: Word, step: Step | None) -> bool:
        is_declared = self._follows(word.at.start, " fn", "void", ".", "->") and not word.name.endswith("Ref")
        return is_declared or bool(step and step.is_own)

    def _is_of_binding(self, word: Word, step: Step | None) -> bool:
        if self.api == "go":
            return word.path == f"{binding_name(self.page.text)}."
        if self.api == "inkwell":
            imported = rf"use inkwell[^;]*(?:\b{word.name}\b|passes::\*)"
            if not (word.path or step or re.search(imported, self.plain)):
                raise Unwritable(f"it is not known whose `{word.name}` {basename(self.file.path)} means")
            return not word.path or word.path.endswith("passes::")
        makers = [
            each.call for each in self.file.steps.values() if each.call.role in (Role.MANAGER, Role.BUILDER)
        ]
        if step and not word.path:
            raise Unwritable("llvmlite's functions are imported one by one")
        if word.name.endswith("PassManager") and "create_pass_builder" in self.plain:
            return False  # The new managers have the names of the old classes.
        return any(word.path == f"{call.namespace}." for call in makers)

    def _in_cpp(self, word: Word, step: Step | None) -> Edit | None:
        """The legacy manager stays, and so does every call that the release still has."""
        name, renames = word.name, self._stand_in.renames
        is_method = word.path.endswith((".", "->"))
        is_of_builder = re.fullmatch(r"(?:populate\w+|adjust)PassManager" if is_method else _BUILDER, name)
        function = catalog.function(_BUILDER if is_of_builder else name)
        if function is None or (step and step.is_own) or self._follows(word.at.start, "/"):
            return None
        if (
            step
            and step.call.role is Role.ADD
            and _CALLBACK.search(self.plain, *local(step.call.around.function))
        ):
            raise Unwritable("its builder has extensions")
        is_gone = not all(catalog.has(function.releases, release) for release in self.target.releases)
        is_in_macro = step and step.when.doubt and step.when.doubt.cause == "not run"
        if is_of_builder and is_gone:
            self._require_plain_builder()
            if name == "adjustPassManager":
                is_pointer = word.path.endswith("->")
                return self._machine(word, f"&*{word.path[:-2]}" if is_pointer else f"&{word.path[:-1]}")
            if name == _BUILDER:
                return Edit(Span(word.whole.start, word.at.end), renames[name])
            if f".{name}" in renames:
                return Edit(word.at, renames[f".{name}"])
        elif word.at.start not in self.file.lacking and not (is_gone and is_in_macro):
            return None
        elif re.fullmatch(r"create\w+|LLVMAdd\w+Pass\w*", name):
            return self._added(word, step)
        raise Unwritable(f"its stand-in has nothing for `{name}`")

    def _require_plain_builder(self) -> None:
        if _EXTENDED.search(self.plain):
            raise Unwritable("its builder has extensions")
        members = set(re.findall(r"\w+", " ".join(self._stand_in.lines))) | {"adjustPassManager"}
        for step in self.file.steps.values():
            if step.is_own and step.call.name == _BUILDER:
                raise Unwritable(f"the project declares `{_BUILDER}` itself")
            if step.call.role is Role.TUNE and step.call.api == "cpp" and step.call.name not in members:
                raise Unwritable(f"the new pass manager has no such option as `{step.call.name}`")

    def _step(self, word: Word) -> Step:
        is_c = word.name.startswith("LLVM")
        given = (word.arguments or ())[is_c:]
        return Step(
            ApiCall("c" if is_c else self.api, Role.ADD, word.name, word.at, Around(word.at), "", given)
        )

    def _machine(self, word: Word, machine: str) -> Edit:
        if not (word.path and word.arguments) or self._follows(word.whole.start, "."):
            raise Unwritable(f"`{word.name}` is called in a way that is not followed")
        holder = grouped(word.arguments[0].removeprefix("&"))
        return Edit(word.whole, self._stand_in.forms["machine"].format(holder=holder, machine=machine))

    def _walk(self, word: Word, step: Step | None) -> Edit:
        """A loop that runs the manager on each function becomes one run on the module."""
        module = walked(self.page, step, WRITERS[self.api]) if step else ""
        if not (step and module and word.arguments):
            who = "go-llvm" if self.api == "go" else f"LLVM {self.target.releases[0]}"
            raise Unwritable(f"it runs on single functions, and {who} runs a pipeline only on a module")
        if self.api == "go":
            return loop_replaced(self.page, step, [f"{word.path}Run({module})"])
        run = self._stand_in.renames["LLVMRunPassManager"]
        return loop_replaced(self.page, step, [f"{run}({word.arguments[0]}, {module});"])

    def _deleted(self, word: Word, step: Step | None, lines: Sequence[str] = ()) -> Edit:
        at = statement(step) if step and step.call.around.statement else None
        if not (at := at or as_statement(self.api, self.plain, word.whole)):
            raise Unwritable(f"the result of `{word.name}` is used")
        is_bare = self.api in ("c", "cpp") and self._follows(at.start, ")", "else")
        # A block of Python must keep a statement.
        is_first = self._follows(at.start, ":") and not self.page.braces
        return self.page.replace(at, lines or ["pass"] * is_first, is_bare)

    def _added(self, word: Word, step: Step | None) -> Edit | None:
        added, forms, target = self._step(word), self._stand_in.forms, self.target
        function, risks = catalogued(added.call), self.risks.setdefault(word.at.start, [])
        assert function
        if word.arguments and (new := storage.shipped("api-history")["classes"].get(word.name)):
            self.headers.append(new["header"])
            defaults = [each.default for each in function.signatures[-1][0][len(word.arguments) :]]
            given = ", ".join([*word.arguments, *defaults])
            return Edit(word.whole, f"wrapModulePass(llvm::{new['class']}({given}))")
        inside = contents([added], target.releases[-1], target.library, target.source)
        stays = self.api == "llvmlite" and catalog.has(function.releases, target.releases[-1])
        self.asks_aliasing |= any(leaf.entry and leaf.entry.alias_analysis for leaf in leaves(inside.nodes))
        if stays and (inside.lost or not word.arguments):
            return None
        if inside.lost:
            raise Unwritable(f"no pass takes the place of `{word.name}`")
        if self.api == "go" and re.search(r"\b(?!true\b|false\b)[A-Za-z_]", "".join(added.call.arguments)):
            raise Unwritable(f"a pipeline cannot hold what `{word.name}` is given")
        if "CodeGen" in word.name + "".join(function.headers):
            raise Unwritable(f"`{word.name}` is a part of code generation, and needs a target machine")
        if inside.nodes:
            self._flags.setdefault(inside.part(), {})[word.at.start] = function.flag
        risks += inside.risks
        is_alias = function.flag in OF_METADATA and "alias" in forms
        if not (inside.nodes or is_alias):
            return self._deleted(word, step)
        on_functions = self.api == "cpp" and all(node.name == "function" for node in inside.nodes)
        passes = passes_of(inside, target, on_functions)
        if self.api == "llvmlite":
            first, *rest = methods(passes, False, target.releases[-1], risks)
            if rest:
                return self._deleted(word, step, [f"{word.path}{name}()" for name in (first, *rest)])
            return Edit(Span(word.at.start, word.end), first if word.arguments is None else f"{first}()")
        is_c = word.name.startswith("LLVM")
        holder = word.arguments[0] if word.arguments and is_c else "pm"
        call = forms["alias" if is_alias else "add"].format(
            holder=holder, text=passes.text or function.flag, unit="Function" if on_functions else "Module"
        )
        if word.arguments is None:
            if "function" not in forms:
                raise Unwritable(f"`{word.name}` is not called where it is named")
            name = word.name.replace("LLVMAdd", "append")
            self.functions.append(forms["function"].format(name=name, body=call))
            return Edit(word.at, name)
        if self.api == "cpp" and is_c:
            return Edit(word.whole, f"llvm::unwrap({holder})->add({call})")
        return Edit(word.whole if is_c or self.api == "cpp" else Span(word.at.start, word.end), call)
