"""What the calls of a sequence are in the API catalog, and the pipeline that they amount to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from pipelint.dialect import storage
from pipelint.languages.compiled.preprocessor import COMMENT
from pipelint.languages.pass_api import ApiCall, Role
from pipelint.llvm.catalog import api
from pipelint.llvm.catalog.library import NEWEST, Library
from pipelint.llvm.migrate.calls import Added, converted
from pipelint.llvm.resolve.nodes import Node, elements
from pipelint.llvm.resolve.shorten import shorten
from pipelint.model import HOLE, Release
from pipelint.pipeline.printer import show
from pipelint.sites.sequences import PassSequence, Step

_BUILDER = "PassManagerBuilder"
_OPTIONS = {
    "level": r"opt(?:imization)?level",
    "size": r"sizelevel",
    "inlining": r"inlin\w*",
    "no-unrolling": r"disableunrollloops",
    "loop-vectorization": r"loopvectorize",
    "loop-interleaving": r"loopsinterleaved",
    "slp-vectorization": r"slpvectorize",
    "merge-functions": r"mergefunctions",
    "": r"disable(?:unitatatime|simplifylibcalls)",  # these have long done nothing
}
_WRAPPED = re.compile(r'wrap(?:Module|(?P<function>Function))Pipeline\("(?P<text>[^"]+)"\)')  # by a port
_LEVELS = {"None": "0", "Less": "1", "Default": "2", "Aggressive": "3"}
EARLY_PASSES = (
    "LLVMAddLowerExpectIntrinsicPass",
    "LLVMAddCFGSimplificationPass",
    "LLVMAddScalarReplAggregatesPass",
    "LLVMAddEarlyCSEPass",
)
"""What a builder puts into a function pass manager, above level 0."""
_DEFAULT_DIFFERS = (
    "`default<O…>` is the new manager's own pipeline, which has other passes than the builder's"
)
_EARLY_DIFFERS = (
    "the pipeline is what a builder with no extensions gives a function pass manager above level 0"
)


class Contents(NamedTuple):
    nodes: tuple[Node, ...]  # at module level. A pass that is not LLVM's stands in square brackets
    flags: tuple[str, ...] = ()
    risks: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    foreign: tuple[Step, ...] = ()

    def text(self, release: Release, library: Library) -> str:
        """The shortest that stands alone."""
        catalog = library.catalog(release)
        return show(shorten(self.nodes, catalog, None, lambda node: True)) if self.nodes else ""

    def part(self) -> str:
        """Text that may follow any module pass."""
        return show(elements(self.nodes))


def catalogued(call: ApiCall) -> api.Function | None:
    """What LLVM, or the binding, has under the name."""
    if call.api == "cpp" and call.role is Role.POPULATE:
        return api.function(_BUILDER)
    if call.api == "cpp" and call.namespace not in ("", "llvm"):
        return None
    if call.api in ("c", "cpp", "llvm-sys") or (call.name == _BUILDER and call.api != "llvmlite"):
        return api.function(call.name)
    is_telling = call.role not in (Role.IDLE, Role.RUN, Role.TUNE)  # several classes have a `Dispose`
    return api.bound(call.api, call.name) if is_telling else None


def function_of(step: Step) -> api.Function | None:
    return None if step.is_own else catalogued(step.call)


def releases_with(step: Step, sequence: PassSequence) -> Sequence[Release] | None:
    """Those in which the call can be made as it stands. None where that is not LLVM's to decide."""
    call, first = step.call, sequence.steps[0].call
    if call.role is Role.HEADER:
        return None if step.is_own else api.header(call.name)
    is_run = call.role is Role.RUN and first.role is Role.MANAGER
    if is_run and call.api == "llvmlite" and not call.arguments[1:]:
        # The new managers have the names of the old classes, and their `run` also takes a PassBuilder.
        old = api.bound("llvmlite", "create_module_pass_manager")
        return old.releases if old and not first.name.startswith("create_") else None
    function = function_of(step)
    if function is None:
        return None
    having = taking_arguments(step) or function.releases
    return [release for release in having if not (step.lacks_header and release in function.back_in)]


def taking_arguments(step: Step) -> list[Release]:
    """The releases whose factory takes as many arguments as the call gives. Some have lost parameters."""
    function, call = function_of(step), step.call
    if not (function and call.api == "cpp" and call.role is Role.ADD):
        return []
    count = len(call.arguments)
    return sorted(
        {r for parameters, releases in function.signatures if len(parameters) >= count for r in releases}
    )


def is_legacy(sequence: PassSequence) -> bool:
    """False for calls that only have the shape of LLVM's, and for llvmlite's new managers."""
    known = [having for step in sequence.every_step if (having := releases_with(step, sequence))]
    if sequence.steps[0].call.api == "llvmlite":
        return any(NEWEST not in having for having in known)
    return bool(known) or sequence.steps[0].call.role is Role.MANAGER


def bare(argument: str) -> str:
    return re.sub(COMMENT, "", argument, flags=re.DOTALL).strip()


def option_name(call: ApiCall) -> str | None:
    """Empty for an option that does nothing, and None for one that is not known."""
    name = re.sub(r"^(?:llvmpassmanagerbuilder)?(?:set|use)?", "", call.name.lower().replace("_", ""))
    return next((option for option, pattern in _OPTIONS.items() if re.fullmatch(pattern, name)), None)


def tuning(populate: Step) -> dict[str, Step]:
    """The last setting of each option of a builder, as it is when it fills the manager."""
    call = populate.call
    settings = [
        step
        for step in populate.builder
        if step.call.role is Role.TUNE
        and not (step.call.around.function == call.around.function and step.call.span > call.span)
    ]
    return {name: step for step in settings if (name := option_name(step.call))}


def number(step: Step | None, default: str) -> str:
    """The value of an option, or a hole where it is no constant."""
    if step is None:
        return default
    text = bare("".join(step.call.arguments))
    text = _LEVELS.get(text.rpartition("::")[2], text) if "::" in text else text.rstrip("uU")
    return text if text.isdecimal() and not step.conditional else HOLE


def level(populate: Step) -> str:
    """`2` or `s`, or a hole."""
    options = tuning(populate)
    speed, size = number(options.get("level"), "2"), number(options.get("size"), "0")
    if not populate.builder or size == HOLE:
        return HOLE
    return speed if size == "0" or speed == "0" else "s" if size == "1" else "z"


def adding(steps: Iterable[Step]) -> list[Step]:
    return [step for step in steps if step.call.role in (Role.ADD, Role.POPULATE)]


def _added(step: Step) -> list[Added] | None:
    call = step.call
    if call.role is Role.POPULATE:
        early = map(api.function, EARLY_PASSES if level(step) != "0" else ())
        return [Added(found) for found in early if found] if call.on_functions else None
    function = function_of(step)
    return [Added(function, tuple(map(bare, call.arguments)))] if function else None


def contents(
    steps: Sequence[Step], release: Release, library: Library, source: Release | None = None
) -> Contents:
    pairs = ((step, _added(step)) for step in adding(steps))
    parts: list[Contents] = []
    for is_known, run in groupby(pairs, lambda pair: pair[1] is not None):
        if is_known:
            known = list(run)
            calls = [call for _, added in known for call in added or ()]
            part = Contents(*converted(calls, release, library, source))
            is_built = any(step.call.role is Role.POPULATE for step, _ in known)
            parts.append(part._replace(risks=(*part.risks, *[_EARLY_DIFFERS] * is_built)))
        else:
            parts += [
                _of_builder(step) if step.call.role is Role.POPULATE else _foreign(step) for step, _ in run
            ]
    return Contents(
        tuple(node for part in parts for node in part.nodes),
        tuple(flag for part in parts for flag in part.flags),
        tuple(dict.fromkeys(risk for part in parts for risk in part.risks)),
        tuple(dict.fromkeys(name for part in parts for name in part.lost)),
        tuple(step for part in parts for step in part.foreign),
    )


def _of_builder(step: Step) -> Contents:
    name = step.call.name.lower()
    alias = "thinlto" if "thinlto" in name else "lto" if "lto" in name else "default"
    risk = _DEFAULT_DIFFERS.replace("default", alias).replace("…", level(step).replace(HOLE, "n"))
    inliner = tuning(step).get("inlining")
    if level(step) != "0" and (inliner is None or inliner.conditional):
        risk += ", and inlines even where the builder did not"
    return Contents((Node(f"{alias}<O{level(step)}>", "module"),), (f"O{level(step)}",), (risk,))


def _foreign(step: Step) -> Contents:
    call = f"{step.call.name}({''.join(step.call.arguments)})"
    if wrapped := _WRAPPED.fullmatch(call):
        node = Node(wrapped["text"], "function" if wrapped["function"] else "module")
        outer = Node("function", "module", inner=(node,)) if wrapped["function"] else node
        return Contents((outer,), foreign=(step,))
    for new in storage.shipped("api-history")["classes"].values():
        if call.startswith(f"wrapModulePass(llvm::{new['class']}("):
            return Contents((Node(new["pass"], "module"),) if new["pass"] else (), foreign=(step,))
    # An analysis changes nothing, and the text that a builder's stand-in adds is a site of its own.
    is_left_out = step.call.name.endswith(("WrapperPass", "withDefaultTuning", "releaseDefaultInliner"))
    return Contents(() if is_left_out else (Node(f"[{step.call.name}]", "module"),), foreign=(step,))
