"""Which files are ported in place together, and whether a stand-in can serve them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from pipelint.languages.pass_api import Api, Role
from pipelint.llvm.catalog import api as catalog
from pipelint.llvm.rules.wording import listed
from pipelint.model import Edit, Release, Span, Unwritable
from pipelint.ports.c import FIRST_ALIAS_SETTER, FIRST_THRESHOLD, runner
from pipelint.ports.contents import adding, contents
from pipelint.ports.in_place import Rewriting, as_statement, words
from pipelint.ports.layout import Target, code, regrouping
from pipelint.ports.porting import WRITERS, Port, passes_of
from pipelint.ports.stand_in import insertion, stand_in
from pipelint.ports.verdict import FIRST_RUNNING_TEXT, reaches
from pipelint.ports.writer import binding_name
from pipelint.sites.sequences import PassSequence
from pipelint.text.statements import Page

HANDLES = ("c", "llvm-sys")
"""Their stand-in goes by LLVM's own handle, so no compiler notices a call that was missed."""
_FIRST_ON_FUNCTIONS = Release(20)
_RUNS = {"go": "Run", "inkwell": "run_on", "llvmlite": "run"}
_SHARES = {
    "c": r"(?m)^(?!static\b|[ \t]).*LLVMPassManager\w*Ref",
    "llvm-sys": r"(?:->|:) *[\w:&<]*LLVMPassManager\w*Ref",
    "go": r"\w\.PassManager(?:Builder)?\b",
    "inkwell": r"\bPassManager<|[:>] *&?(?:\w+ )?PassManagerBuilder\b(?<!::PassManagerBuilder)",
}
_RISKS: dict[Api, str] = {
    "cpp": "a legacy pass that is added to the file runs the new passes, which need the `Passes` component",
    "c": "a stand-in that is added to the file takes the manager's handle, which LLVM must not be given",
    "go": "a stand-in that is added to the code takes the place of the manager",
}
_RISKS |= {"llvm-sys": _RISKS["c"], "inkwell": _RISKS["go"], "llvmlite": _RISKS["go"]}


def api_of(api: Api, text: str) -> Api:
    """C++ that has the class of the legacy manager keeps it, even where it calls the C API."""
    return "cpp" if api == "c" and re.search(r"LegacyPassManager\.h|\blegacy::", text) else api


def is_shared(api: Api, path: str, text: str) -> bool:
    """Whether a file spells the type in a way that lets a manager pass from one file to another."""
    is_header = api == "c" and not path.endswith((".c", ".cc", ".cpp", ".cxx"))
    return api in _SHARES and bool(re.search(r"LLVMPassManager\w*Ref" if is_header else _SHARES[api], text))


def home(api: Api, path: str, text: str) -> str:
    """Files of one home have one stand-in."""
    package = re.search(r"(?m)^package \w+", text) if api == "go" else None
    return os.path.join(os.path.dirname(path), package[0]) if package else path


def runs_functions(api: Api, sequence: PassSequence, target: Target) -> bool:
    is_able = api != "go" and (api != "inkwell" or not (0,) < sequence.inkwell < (0, 9))
    return api in ("cpp", "llvmlite") or (is_able and target.releases[0] >= _FIRST_ON_FUNCTIONS)


def risks_of(api: Api, sequence: PassSequence, target: Target) -> Iterator[str]:
    """What only the whole of a sequence shows. Raises `Unwritable`."""
    release, first = target.releases[-1], sequence.steps[0].call
    if target.releases[0] < (catalog.LLVMLITE[45] if api == "llvmlite" else FIRST_RUNNING_TEXT):
        raise Unwritable(f"the new code does not work with LLVM {target.releases[0]}")
    steps = [step for step in adding(sequence.steps) if reaches(step, release)]
    parts = [contents([step], release, target.library, target.source) for step in steps]
    foreign = dict.fromkeys(step.call.name for part in parts for step in part.foreign)
    for step in sequence.every_step if api != "cpp" else ():
        is_of_builder = step.call.role is Role.ADD and step not in sequence.steps
        if is_of_builder or (step.call.role is Role.RUN and step.call.arguments[1:]):
            raise Unwritable(f"its stand-in has nothing for this call of `{step.call.name}`")
    if foreign and api != "cpp":
        raise Unwritable(f"a pipeline cannot name {listed(foreign, 'or', 4)}")
    if api in HANDLES and not all(reaches(step, release) for step in sequence.every_step):
        raise Unwritable("a part of it stands under a release test")
    if first.on_functions and api == "inkwell":
        runner(True, target.releases[0])
        if not runs_functions(api, sequence, target):
            raise Unwritable("`run_passes` on a function needs inkwell 0.9")
        yield from ["`run_passes` on a function needs inkwell 0.9"] * (not sequence.inkwell)
    for step, part in zip(steps, parts, strict=True):
        if step.call.role is Role.POPULATE:
            yield from part.risks
        elif first.on_functions and not part.foreign:
            passes_of(part, target, True)
    yield from regrouping([part.nodes for part in parts])
    yield from sequence.risks


def ports(
    api: Api, rewritings: Sequence[Rewriting], texts: Iterable[str], risks: Sequence[str]
) -> dict[str, Port]:
    """For each file that changes. `texts` are all that may run a manager. Raises `Unwritable`."""
    changed = [each for each in rewritings if each.edits]
    if not changed:
        return {}
    release = changed[0].target.releases[0]
    features = {
        "<functions>": changed[0].runs_functions,
        "<aliasing>": release >= FIRST_ALIAS_SETTER,
        "<threshold>": release >= FIRST_THRESHOLD,
        "<compares>": api != "cpp" and any(_uses_result(api, text) for text in texts),
    }
    hosts = _hosts(api, rewritings)
    edits = {each: list(each.edits.values()) for each in changed}
    for host, served in hosts.items():
        new = [edit.text for each in served for edit in each.edits.values()]
        needs = " ".join([*new, *host.functions, *filter(features.get, features)])
        parts = stand_in(api).parts(needs)
        if api == "go":
            package = binding_name(host.page.text)
            parts = [[line.replace("llvm.", f"{package}.") for line in part] for part in parts]
        if host.functions:
            parts.append(list(dict.fromkeys(host.functions)))
        edits[host] = [*edits.get(host, ()), *insertion(api, host.page, parts, list(host.edits))]
    said = [
        _RISKS[api],
        *risks,
        *(r for each in changed for at in each.edits for r in each.risks.get(at, ())),
    ]
    said += _losses(api, changed, features["<aliasing>"], said)
    risk = "; ".join(dict.fromkeys(said))
    return {
        each.file.path: Port(WRITERS[api], _apart(own), tuple(each.headers), risk)
        for each, own in edits.items()
    }


def _apart(edits: list[Edit]) -> tuple[Edit, ...]:
    edits.sort(key=lambda edit: edit.span)
    if any(one.span.end > other.span.start for one, other in pairwise(edits)):
        raise Unwritable("one of its calls stands inside another")
    return tuple(edits)


def _losses(api: Api, changed: Sequence[Rewriting], sets_aliasing: bool, said: list[str]) -> Iterator[str]:
    new = " ".join(edit.text for each in changed for edit in each.edits.values())
    if re.search(r"(?i)default_?pipeline", new):
        if not any("default<" in risk for risk in said):
            yield "`default<On>` has other passes, and inlines even where the builder did not"
        if api == "llvmlite" and any("size_level" in each.page.text for each in changed):
            yield "the size level is dropped"
        if api not in HANDLES and api != "llvmlite" and any("nliner" in each.page.text for each in changed):
            yield "the inliner's threshold is that of the level"
    keeps_aliasing = api == "cpp" or (api in HANDLES and sets_aliasing)
    if not keeps_aliasing and any(each.asks_aliasing for each in changed):
        yield "its passes will trust the metadata on aliasing, such as `!tbaa`"
    if api == "cpp" and "TargetLibraryInfoWrapperPass" in changed[0].page.text:
        yield "the new passes do not see a `TargetLibraryInfoWrapperPass` of the manager"
    if api in ("inkwell", "llvmlite") and "set_target_machine" not in new:
        yield "its passes will go by the costs of the host's target machine"


def _uses_result(api: Api, text: str) -> bool:
    page = Page(text, braces=api != "llvmlite")
    plain = code(page, Span(0, len(text)))
    runs = words(page, plain, _RUNS.get(api, r"LLVMRun\w*PassManager"))
    runs = (run for run in runs if run.arguments and (api in HANDLES or (run.path and not run.arguments[1:])))
    return any(as_statement(api, plain, run.whole) is None for run in runs)


def _hosts(api: Api, rewritings: Sequence[Rewriting]) -> dict[Rewriting, list[Rewriting]]:
    """The files that get a stand-in, each with those that it serves."""
    naming = [each for each in rewritings if each.names_type or (each.edits and api not in _RUNS)]
    homes: dict[str, list[Rewriting]] = {}
    for each in naming:
        homes.setdefault(home(api, each.file.path, each.page.text), []).append(each)
    if api in ("go", "inkwell") and not homes:
        raise Unwritable("its manager is made elsewhere")
    if api in ("go", "inkwell") and len(homes) > 1:
        return _crate_root(api, rewritings, naming)
    # Go leaves a test, and a file with a build constraint, out of some builds.
    return {
        min(own, key=lambda each: (each.file.path.endswith("_test.go"), "//go:build" in each.page.text)): own
        for own in homes.values()
    }


def _crate_root(
    api: Api, rewritings: Sequence[Rewriting], naming: list[Rewriting]
) -> dict[Rewriting, list[Rewriting]]:
    """Each stand-in is a type of its own, so modules that share managers need the same one."""
    folder = os.path.commonpath([each.file.path for each in naming])
    roots = [
        each
        for each in rewritings
        if os.path.basename(each.file.path) in ("lib.rs", "main.rs")
        and f"{folder}{os.sep}".startswith(os.path.dirname(each.file.path) + os.sep)
    ]
    if (
        api != "inkwell"
        or len(roots) != 1
        or any(f"{os.sep}bin{os.sep}" in each.file.path[len(folder) :] for each in naming)
    ):
        raise Unwritable("several packages or crates share its type")
    for each in naming:
        each.qualify("crate::")
    return {roots[0]: naming}
