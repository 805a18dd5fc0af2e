"""Phrases that several rules use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.history import Section, history
from pipelint.llvm.catalog.library import RELEASES
from pipelint.model import HOLE, Release


def listed(names: Iterable[str], last: str = "and", most: int = 40) -> str:
    quoted = [f"`{name}`" for name in names]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most} more"]
    return f"{', '.join(quoted[:-1])} {last} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)


def for_shell(word: str) -> str:
    """A word as one would type it, with the quotes around a flag's value alone."""
    from pipelint.text.shell_words import spell

    return spell(word.replace(HOLE, "..."))


def what_became(
    section: Section,
    name: str,
    having: Sequence[Release],
    release: Release,
    level: str | None = None,
    form: str = "{}",
) -> tuple[str, str] | None:
    """The end of a sentence about a name that this release lacks and others have, and what to do about it."""
    earlier = [r for r in having if r < release]
    if not earlier:
        return (
            (f"was {timeline.absence(having, release)}", _meanwhile(section, name, release, form))
            if having
            else None
        )
    fate = history().fate(section, name, max(earlier[0], RELEASES[0]), release, level)
    last = fate.events[-1] if fate.events else None
    if last and fate.name and fate.name != name:
        into_parameter = section == "options" and fate.name.endswith(">")
        verb = "replaced by" if fate.risk or into_parameter else "renamed to"
        successor = fate.name if into_parameter else form.format(fate.name)
        return f"was {verb} `{successor}` in LLVM {last.release}", last.note or f"write `{successor}`"
    advice = (
        "remove it" if fate.name == "" else "it has no successor: remove it, or stay on a release that has it"
    )
    return f"was {timeline.absence(having, release)}", (last and last.note) or advice


def _meanwhile(section: Section, name: str, release: Release, form: str) -> str:
    for old in history().names(section):
        fate = history().fate(section, old, release, RELEASES[-1])
        if old != name and name in [event.becomes for event in fate.events] and not fate.risk:
            return f"LLVM {release} calls it `{form.format(old)}`"
    return "use a later release, or remove it"
