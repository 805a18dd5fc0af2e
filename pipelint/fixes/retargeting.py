"""Moving a release's tools together, as `--retarget` does."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pipelint.fixes import toolchain
from pipelint.fixes.drafts import Drafts, Key
from pipelint.model import Edit, Finding, Release, Span, starts_within
from pipelint.project.source import Source


def moved(drafts: Drafts) -> dict[Key, Release]:
    """The drafts that move a command to the target, each with the release that it names."""
    named = ((index, draft, draft.site.command) for index, draft in drafts.items() if draft.site)
    return {
        n: old.context.release
        for n, new, old in named
        if old.context.release and new.words[0] != old.words[0]
    }


def doubted(source: Source, drafts: Drafts) -> Drafts:
    """A release's tools read each other's output, so moving only some of them is not safe."""
    if not (moves := moved(drafts)):
        return drafts
    doubts = {
        mention.release: f"a plugin that a tool of LLVM {mention.release} loads must be rebuilt"
        for mention in toolchain.mentions(source, set(moves.values()))
        if mention.loads_plugin
    }
    for index, site in enumerate(source.sites):
        if (named := site.command.context.release) and (index not in moves or drafts[index].risk):
            doubts[named] = (
                f"another command of LLVM {named} cannot be moved safely, and they belong together"
            )
    risks = {key: drafts[key].risk or doubts.get(named, "") for key, named in moves.items()}
    return {key: draft._replace(risk=risks.get(key, draft.risk)) for key, draft in drafts.items()}


def other_tools(
    source: Source, drafts: Drafts, edits: Sequence[Edit], is_ignored: Callable[[Span], bool]
) -> tuple[list[Edit], list[Finding]]:
    """The edits that move the tools which run no pipeline, and a warning for each that stays."""
    moves, target = moved(drafts), source.settings.releases[-1]
    named = ((index, site) for index, site in enumerate(source.sites) if site.command.context.release)
    staying = (site.place.locate(0) for index, site in named if index not in moves)
    taken = sorted({*staying, *(edit.span for edit in edits)})
    others, findings = [], []
    for span, release, _, is_among_others in toolchain.mentions(source, set(moves.values())):
        if starts_within(span, taken) or is_ignored(span):
            continue
        if is_among_others:
            message = f"this tool stays at LLVM {release}, since its file names several releases"
            advice = f"if it works with the commands that have moved, make it {target}"
            findings.append(Finding("not-rewritten", "warning", span, message, help=advice))
        else:
            others.append(Edit(span, str(target)))
    return others, findings
