"""How each option of a binary may be written: with which values, and how often.

opt reports every mistake on its command line before it gives up, so one run asks about many options.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from pipelint.binaries.binary import Opt, each

_BATCH = 200
_ACTS_AT_ONCE = re.compile(r"h$|help|version$|load")  # these end the run, or open the file that they name


def _mistakes(opt: Opt, names: Sequence[str], words: Callable[[str], Sequence[str]]) -> str:
    """What opt says of these words for each name. A batch in which some value ends the run is halved."""

    def ask(batch: Sequence[str]) -> str:
        log = opt.run(*(word for name in batch for word in words(name)), "-version=the end").log
        if "'the end' specified" in log or len(batch) == 1:
            return log
        return ask(batch[: len(batch) // 2]) + ask(batch[len(batch) // 2 :])

    return "".join(each(lambda at: ask(names[at : at + _BATCH]), range(0, len(names), _BATCH)).values())


def optional_values(
    opt: Opt, options: Mapping[str, str | list[str]], help_text: str
) -> dict[str, str | list[str]]:
    """The options that need no value and are no true-or-false switch: their choices, or `value` for any."""
    names = sorted(name for name in options if not _ACTS_AT_ONCE.match(name))
    switches = [name for name in names if options[name] == "flag"]
    log = _mistakes(opt, switches, lambda name: [f"-{name}=?{name}"])
    booleans = set(re.findall(r"'\?(\S+)' is invalid value for boolean", log))
    found: dict[str, str | list[str]] = {
        name: "value" for name, kind in options.items() if kind == "flag" and name not in booleans
    }
    found |= {name: [] for name in re.findall(r"does not allow a value! '\?(\S+)' specified", log)}
    for name in re.findall(r"Cannot find option named '\?(\S+)'", log):
        found[name] = _choices(name, help_text) or "value"
    # An option that needs a value takes the next word, which is then not refused.
    others = [name for name in names if options[name] != "flag"]
    log = _mistakes(opt, others, lambda name: [f"-{name}", f"-version=?{name}"])
    return found | dict.fromkeys(re.findall(r"does not allow a value! '\?(\S+)' specified", log), "value")


def _choices(name: str, help_text: str) -> list[str]:
    blocks = re.findall(rf"^ +--?{re.escape(name)}[= ].*\n((?: +=.*\n| {{8}}.*\n)*)", help_text, re.MULTILINE)
    choices = re.findall(r"^ +=(\S*)", "".join(blocks), re.MULTILINE)
    return ["" if choice == "<empty>" else choice for choice in choices]


def repeatable_options(opt: Opt, options: Mapping[str, str | list[str]]) -> list[str]:
    """Those that are not refused the second time, in a release that refuses any."""

    def twice(name: str) -> list[str]:
        return [f"-{name}" if options[name] == "flag" else f"-{name}=0"] * 2

    log = _mistakes(opt, sorted(name for name in options if not _ACTS_AT_ONCE.match(name)), twice)
    once = re.findall(r"for the +--?(\S+) option: may only occur zero or one", log)
    return sorted({*options} - {*once})
