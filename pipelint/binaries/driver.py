"""How a binary nests pipelines, and what it makes of flags that stand together."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pipelint.binaries.binary import Opt, sample
from pipelint.binaries.parameters import integer_range, parameters
from pipelint.binaries.passes import NESTS
from pipelint.dialect.storage import Document

# An adaptor's name, and the level inside it; None for one that keeps the level around it.
_ADAPTORS = {
    **{level: level for level in NESTS},
    "loop-mssa": "loop",
    "coro-cond": "module",
    "devirt": "cgscc",
    "repeat": None,
}
_COUNTED = ("devirt", "repeat")
_ADAPTOR_PARAMETERS = ("eager-inv", "no-rerun")


def adaptors(opt: Opt) -> Document:
    """Keyed by `adaptor in level`, since one adaptor takes different parameters at different levels."""
    found: Document = {}
    for name, inside in _ADAPTORS.items():
        for outer, nest in NESTS.items():
            inner = inside or outer

            def takes(head: str, nest: str = nest, inner: str = inner) -> bool:
                return opt.accepts(nest.format(f"{head}(no-op-{inner})"))

            def takes_parameter(text: str, name: str = name) -> bool:
                return takes(f"{name}<{text}>")

            if not takes(f"{name}<1>" if name in _COUNTED else name):
                continue
            entry: Document = {"inner": inner}
            if name in _COUNTED:
                entry["times"] = _count(opt, name)
            else:
                entry |= parameters(takes_parameter, _ADAPTOR_PARAMETERS)
                if "parameters" in entry and not takes_parameter(""):
                    entry["no_empty_brackets"] = True
            found[f"{name} in {outer}"] = entry
    return found


def _count(opt: Opt, name: str) -> Document:
    """Tried on the call graph of an empty module, where two billion repeats take no time."""
    return integer_range(lambda count: opt.accepts(f"cgscc({name}<{count}>(no-op-cgscc))"))


def extension_points(opt: Opt, options: Iterable[str]) -> Document:
    """The help text has the level of some wrong, so each is tried with a pass of every level."""

    def takes(option: str, level: str) -> bool:
        done = opt.pipeline("no-op-module", f"-{option}=no-op-{level}")
        return "Could not parse" not in done.log

    names = [option for option in options if option.startswith("passes-ep-")]
    return {name: next(level for level in NESTS if takes(name, level)) for name in names}


def pass_plugin_options(opt: Opt) -> bool:
    """Whether `-load-pass-plugin` opens its file while the options are read, so that it can add some."""
    return "'./absent.so'" in opt.run("-load-pass-plugin=./absent.so", "-version=?").log


def habits(opt: Opt, flags: Document) -> Document:
    def runs(*words: str) -> bool:
        return opt.run("-disable-output", *words).code == 0

    def place_of_level(*others: str) -> str:
        """Where `-O1` runs when it is written between two passes."""
        words = ("-disable-output", others[0], "-O1", *others[1:])
        done = opt.run(*words, "-debug-pass-manager", module=sample("loop"))
        if done.code:
            return "refused"
        ran = re.findall("Running pass: (?:llvm::)?(ForceFunctionAttrs|DCE|NoOpModule)", done.log)
        if not ran:
            return "in place"  # the legacy manager logs nothing here
        return (
            "dropped"
            if "ForceFunctionAttrs" not in ran
            else "first"
            if ran[0].startswith("Force")
            else "last"
        )

    def default_alias_analyses() -> list[str]:
        log = opt.pipeline("require<aa>", "-debug-pass-manager", module=sample("loop")).log
        return re.findall(r"Running analysis: (?:llvm::)?(\w+AA)\b", log)

    return {
        "syntax": "legacy" if opt.accepts("function(no-op-function);function(no-op-function)") else "element",
        "empty_pipeline": opt.accepts(""),
        "repeated_passes": runs("-passes=no-op-module", "-passes=no-op-module"),
        "flags_beside_passes": runs("-passes=no-op-module", "-dce"),
        "level_beside_passes": place_of_level("-passes=no-op-module"),
        "level_beside_level": runs("-O1", "-O2"),
        "level_beside_flags": place_of_level("-dce", "-sroa"),
        "level_beside_legacy_manager": "Cannot use -O#" not in opt.run("-O2", "-codegenprepare").log,
        "debug_pass_beside_new_manager": runs("-passes=no-op-module", "-debug-pass=Structure"),
        "default_manager": flags["dce"]["manager"] if "dce" in flags else "none",
        "default_aa_pipeline": runs("-passes=no-op-module", "-aa-pipeline=default"),
        "default_alias_analyses": default_alias_analyses(),
        "pass_plugin_options": pass_plugin_options(opt),
    }
