"""Migrating or formatting one text: each command is rewritten whole, or not at all."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from pipelint import judge
from pipelint.dialect.outcome import Migration
from pipelint.model import (
    HOLE,
    Command,
    Edit,
    Finding,
    MergeStderr,
    PipelintError,
    Problem,
    Release,
    Rewrite,
    Severity,
    Site,
    Span,
    Splice,
    Unwritable,
    apply_changes,
)
from pipelint.project import fixes
from pipelint.project.checking import check, in_order, placed
from pipelint.project.duplicates import duplicates
from pipelint.project.settings import Settings
from pipelint.project.source import PIPELINE, Source
from pipelint.project.suppression import EVERY_RULE, Suppressions

Verifier = Callable[[Command, Command, str], str | None]
"""Given a command before and after, and the path of its file: why to keep the fix back, or None."""


class Revision(NamedTuple):
    """The edits to a text, in order, with what there is to say. The counts are of commands."""

    edits: tuple[Edit, ...] = ()
    findings: tuple[Finding, ...] = ()
    fixed: int = 0
    unsafe: int = 0
    left: int = 0


def migrate(
    source: Source,
    origin: Release | None = None,
    *,
    unsafe: bool = False,
    retarget: bool = False,
    verify: Verifier | None = None,
) -> Revision:
    """To the release of the settings."""
    require_upgrade(origin, source.settings)
    reviser = _Reviser(source, unsafe, verify)
    library = source.settings.library
    reviser.draft_all(
        lambda command, to: judge.migrate(command, origin, to, library, retarget), reviser.spare
    )
    revision = reviser.finish()
    copies = duplicates(source, reviser.drafts) if revision.fixed else []
    copies = [copy for copy in copies if not reviser.comments.silence(copy.rule, copy.span)]
    return revision._replace(findings=tuple(in_order([*revision.findings, *copies])))


def require_upgrade(origin: Release | None, settings: Settings) -> None:
    if origin and origin > settings.releases[-1]:
        raise PipelintError(
            f"LLVM {origin} is later than the target, {settings.releases[-1]}: pipelint only upgrades"
        )


def reformat(source: Source, style: Literal["explicit", "short"] = "explicit") -> Revision:
    # In a file, errors are left to `check`. A pipeline alone would be printed as if it were canonical.
    if source.path == PIPELINE and (errors := [f for f in check(source) if f.severity == "error"]):
        return Revision(findings=tuple(errors), left=1)
    reviser = _Reviser(source)
    reviser.draft_all(
        lambda command, release: judge.reformat(command, release, style, source.settings.library)
    )
    return reviser.finish()


class _Reviser:
    def __init__(self, source: Source, unsafe: bool = False, verify: Verifier | None = None) -> None:
        self.source = source
        self.drafts: dict[int, fixes.Draft] = {}
        self._allow_unsafe = unsafe
        self._verify = verify
        self.comments = Suppressions(source.text if source.sites else "")
        self._migrations: dict[int, Migration] = {}
        self._findings: list[Finding] = []
        self._unsafe = self._left = 0

    def draft_all(
        self,
        plan: Callable[[Command, Release], Migration],
        spare: Callable[[Site], bool] = lambda site: False,
    ) -> None:
        comments = self.comments
        for index, site in enumerate(self.source.sites):
            migration = self._for_every_release(site, plan)
            if not (migration.rewrite or migration.problems):
                continue
            if comments and comments.silence(EVERY_RULE, site.place.extent, _changed(site, migration)):
                continue
            if any(problem.severity == "error" for problem in migration.problems) or not migration.rewrite:
                self._report(site, migration.problems)
            elif not spare(site):
                self._migrations[index] = migration
                self._draft(index, site, migration.rewrite)

    def _for_every_release(self, site: Site, plan: Callable[[Command, Release], Migration]) -> Migration:
        """Under a range, a rewrite must be one that all of its releases take."""
        releases, library = self.source.settings.releases, self.source.settings.library
        newest = plan(site.command, releases[-1])
        if len(releases) == 1 or not newest.rewrite:
            return newest
        refusal: Problem | None = None
        for release in reversed(releases):
            migration = plan(site.command, release)
            words = apply_changes(site.command.words, migration.rewrite.changes if migration.rewrite else ())
            problems = judge.check(site.command._replace(words=words), releases, library)
            error = next((problem for problem in problems if problem.severity == "error"), None)
            if error is None:
                return migration
            refusal = refusal or error
        message = f"no rewrite of this command suits all of LLVM {releases[0]}..{releases[-1]}"
        notes = (f"after the one for {releases[-1]}: {refusal.message}",) if refusal else ()
        advice = "narrow `llvm` in the settings, or choose the command by the release"
        return Migration(None, (Problem("not-rewritten", "error", 0, None, message, notes, advice),))

    def _silenced(self, site: Site, problem: Problem) -> bool:
        if problem.rule in self.source.settings.ignore:
            return True
        return bool(self.comments) and self.comments.silence(
            problem.rule, site.place.extent, site.place.locate(problem.word, problem.span)
        )

    def spare(self, site: Site) -> bool:
        """Whether the user has silenced what the rewrite is there to mend. If so, other errors are left."""
        settings = self.source.settings
        if not (self.comments or settings.ignore):
            return False
        problems = judge.check(site.command, settings.releases, settings.library)
        silenced = [problem for problem in problems if self._silenced(site, problem)]
        heard = [p for p in problems if p not in silenced and settings.reports(p.rule)]
        if not silenced or (heard and all(problem.severity == "warning" for problem in silenced)):
            return False
        note = f"the command is not rewritten, since `{silenced[0].rule}` is ignored for it"
        self._report(site, tuple(p._replace(notes=(*p.notes, note)) for p in heard if p.severity == "error"))
        return True

    def _report(self, site: Site, problems: tuple[Problem, ...]) -> None:
        heard = [placed(problem, site) for problem in problems if not self._silenced(site, problem)]
        self._findings += heard
        self._left += any(finding.severity == "error" for finding in heard)

    def _draft(self, index: int, site: Site, rewrite: Rewrite) -> None:
        try:
            draft = fixes.Draft.of(self.source.text, site, rewrite)
        except Unwritable as error:
            return self._leave(index, str(error))
        if not (rewrite.safe or self._allow_unsafe):
            message = f"this rewrite needs --unsafe: {rewrite.risk}"
            self._unsafe += self._say(index, "unsafe-rewrite", "warning", message, "with --unsafe, it writes")
            return None
        after = site.command._replace(words=draft.words)
        if self._verify and (reason := self._verify(site.command, after, self.source.path)):
            return self._leave(index, reason)
        if draft.edits:
            self.drafts[index] = draft
        return None

    def _leave(self, index: int, reason: str) -> None:
        message = f"this command is left as it is: {reason}"
        self._left += self._say(index, "not-rewritten", "error", message, "by hand, make it")

    def _say(self, index: int, rule: str, severity: Severity, message: str, lead: str = "") -> bool:
        """False where a comment silences it."""
        site, migration = self.source.sites[index], self._migrations[index]
        span = _changed(site, migration)
        if self.comments.silence(rule, site.place.extent, span):
            return False
        advice = f"{lead}: {_spelt(site.command, migration.rewrite)}" if lead and migration.rewrite else ""
        self._findings.append(Finding(rule, severity, span, message, (), advice))
        return True

    def finish(self) -> Revision:
        for index, reason in fixes.refusals(self.source, self.drafts).items():
            del self.drafts[index]
            self._leave(index, reason)
        for index in self.drafts:
            rewrite, remarks = self._migrations[index]
            self._report(self.source.sites[index], remarks)
            if rewrite and rewrite.risk:
                self._say(index, "unsafe-rewrite", "warning", f"review this rewrite: {rewrite.risk}")
        findings = tuple(in_order(self._findings))
        return Revision(
            fixes.merged(self.drafts.values()), findings, len(self.drafts), self._unsafe, self._left
        )


def _changed(site: Site, migration: Migration) -> Span:
    """The first thing that a rewrite changes."""
    for change in migration.rewrite.changes if migration.rewrite else ():
        if not isinstance(change, MergeStderr):
            return site.place.locate(change.word, change.span if isinstance(change, Splice) else None)
    return site.place.locate(0)


def _spelt(command: Command, rewrite: Rewrite) -> str:
    """The new command for a person to read, with an ellipsis for what is not written out."""
    import shlex

    words = [shlex.quote(word.replace(HOLE, "...")) for word in apply_changes(command.words, rewrite.changes)]
    return " ".join(words + ["2>&1"] * any(isinstance(change, MergeStderr) for change in rewrite.changes))
