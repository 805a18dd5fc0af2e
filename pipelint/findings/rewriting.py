"""Migrating or formatting: each command is rewritten whole, or not at all."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial, reduce
from itertools import pairwise

from pipelint import judge
from pipelint.dialect.outcome import Migration, Style
from pipelint.findings.checking import check, in_order, is_put_off, joining, placed, with_sites
from pipelint.findings.duplicates import duplicates
from pipelint.findings.porters import Porter, porters
from pipelint.findings.unjudged import lost_names
from pipelint.fixes import retargeting
from pipelint.fixes.converting import Conversion, conversions
from pipelint.fixes.drafts import Draft, Key, merged, subject
from pipelint.fixes.plan import Plan, Planner
from pipelint.fixes.revision import Made, Revision, Verifier, made
from pipelint.judge.upgrade import repaired, rewritten, styled
from pipelint.llvm.catalog.plugins import TO_BE_PORTED
from pipelint.model import (
    FILE_SPACE,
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
    same_file,
    starts_within,
)
from pipelint.project.settings import Settings
from pipelint.project.source import PIPELINE, Source
from pipelint.project.suppression import EVERY_RULE, Comments
from pipelint.text.shell_words import spell
from pipelint.text.writer import BUILT

Convert = Callable[[Collection[int]], Iterable[Conversion]]

_REDIRECTION = re.compile(r"(?<=\s)[0-9]?(?:<|>>?|>&)[ \t]*[^\s<>|;]+")


def migrate(
    source: Source,
    origin: Release | None = None,
    *,
    unsafe: bool = False,
    retarget: bool = False,
    drop_duplicates: bool = False,
    only_reported: bool = False,
    explains: bool = True,
    verify: Verifier | None = None,
) -> Revision:
    """To the release of the settings.

    With `only_reported`, it takes only what has a finding of `check`. Unless it `explains`, it need not say
    all that it leaves.
    """
    settings, origin = source.settings, origin or source.settings.origin
    require_upgrade(origin, settings)

    def plan(command: Command, to: Release) -> Migration:
        found = judge.migrate(command, origin, to, settings.library, retarget)
        found = found if found.rewrite else repaired(command, found, origin, to, settings.library, unsafe)
        style = settings.style
        return styled(command, found, origin, to, style, settings.library) if style else found

    reviser = _Reviser(source, unsafe, verify)
    reported = with_sites(source, with_fixes=False) if only_reported else None
    commands = None if reported is None else {subject(site) for _, site in reported if site}
    reviser.draft_all(plan, lambda site: commands is None or subject(site) in commands, exempts=True)
    ports = porters(source, origin, None if reported is None else {finding.span for finding, _ in reported})
    if not (explains or unsafe or reviser.has_safe_draft(ports)):
        return Revision()
    revision = reviser.finish(ports, partial(conversions, source, origin=origin))
    lost = lost_names(source, reviser.comments) if explains else ()
    lost = (each for each in lost if not is_put_off(source, each.span))
    copies = list(duplicates(source, revision.edits))
    copies = [copy for copy in copies if not reviser.is_ignored(copy.finding.rule, None, copy.finding.span)]
    gone = sorted({copy.lines for copy in copies if copy.lines and drop_duplicates})
    kept = [edit for edit in revision.edits if not starts_within(edit.span, gone)]
    edits = sorted([*kept, *(Edit(span, "") for span in gone)], key=lambda edit: edit.span)
    findings = in_order([*revision.findings, *lost, *(copy.finding for copy in copies)])
    standing = (finding for finding in findings if not starts_within(finding.span, gone))
    return revision._replace(edits=tuple(edits), findings=tuple(standing))


def require_upgrade(origin: Release | None, settings: Settings) -> None:
    if origin and origin > settings.releases[-1]:
        raise PipelintError(
            f"LLVM {origin} is later than the target, {settings.releases[-1]}: pipelint only upgrades"
        )


def reformat(source: Source, style: Style | None = None) -> Revision:
    chosen = style or source.settings.style or "explicit"
    # In a file, errors are left to `check`. A pipeline alone would be printed as if it were canonical.
    if source.path == PIPELINE and (errors := [f for f in check(source) if f.severity == "error"]):
        return Revision(findings=tuple(errors), left=1)
    library, origin = source.settings.library, source.settings.origin

    def plan(command: Command, release: Release) -> Migration:
        found = judge.reformat(command, release, chosen, library)
        if not (origin and found.rewrite):
            return found
        # `migrate` would undo a text that the release of `from` reads otherwise, and two hooks never agree.
        before = judge.migrate(command, origin, release, library)
        after = judge.migrate(rewritten(command, found.rewrite), origin, release, library)
        return Migration() if after.rewrite and not before.rewrite else found

    reviser = _Reviser(source)
    reviser.draft_all(plan, lambda site: source.path == PIPELINE or not _is_laid_out(source, site))
    return reviser.finish()


def _is_laid_out(source: Source, site: Site) -> bool:
    """Whether a pipeline of MLIR's takes several lines. All that `fmt` has for it is to drop white space."""
    for at, word in enumerate(site.command.words if site.command.tool.is_mlir else ()):
        names = re.finditer(r"[\w.-]+|\)", word) if word.split() != [word] else ()
        starts = sorted(site.place.locate(at, Span(*name.span())).start for name in names)
        for first, second in pairwise(starts):
            between = source.file_at(first)[1][first % FILE_SPACE : second % FILE_SPACE]
            if "\n" in between and same_file(first, second):
                return True
    return False


class _Reviser:
    def __init__(self, source: Source, unsafe: bool = False, verify: Verifier | None = None) -> None:
        self.source = source
        self._drafts: dict[Key, Draft] = {}
        self._allow_unsafe = unsafe
        self._verify = verify
        self.comments, self._planner = Comments(source), Planner(source)
        self._unwritten: dict[Key, str] = {}
        self._migrations: dict[int, Migration] = {}
        self._findings: list[Finding] = []
        # A command has several sites where its words have several values, and is counted once.
        self._unsafe: set[object] = set()
        self._left: set[object] = set()
        self._said: set[object] = set()

    def draft_all(
        self,
        plan: Callable[[Command, Release], Migration],
        takes: Callable[[Site], bool],
        exempts: bool = False,
    ) -> None:
        comments, has_baseline = self.comments, self.source.settings.puts_off
        for index, site in enumerate(self.source.sites):
            migration = self._for_every_release(site, plan)
            if not ((migration.rewrite or migration.problems) and takes(site)):
                continue
            if comments and comments.silence(EVERY_RULE, site, _changed(site, migration)):
                continue
            if has_baseline and is_put_off(self.source, site):
                continue
            if any(problem.severity == "error" for problem in migration.problems) or not migration.rewrite:
                self._report(site, migration.problems)
            elif not (exempts and self._is_exempt(site)):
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
            problems = judge.check(site.command._replace(words=words), releases, library.after_ports)
            error = next((problem for problem in problems if problem.severity == "error"), None)
            if error is None:
                return migration
            refusal = refusal or error
        message = f"no rewrite of this command suits all of LLVM {releases[0]}..{releases[-1]}"
        notes = (f"after the one for {releases[-1]}: {refusal.message}",) if refusal else ()
        advice = "narrow `llvm` in the settings, or choose the command by the release"
        return Migration(None, (Problem("not-rewritten", "error", 0, None, message, notes, advice),))

    def is_ignored(self, rule: str, site: Site | None, span: Span) -> bool:
        if rule in self.source.settings.ignore or (site and not self.source.concerns(site, span)):
            return True
        return self.comments.silence(rule, site, span) or is_put_off(self.source, span)

    def _silenced(self, site: Site, problem: Problem) -> bool:
        if problem.rule in self.source.settings.ignore:
            return True
        span = site.place.locate(problem.word, problem.span)
        return self.comments.silence(problem.rule, site, span)

    def _is_exempt(self, site: Site) -> bool:
        """Whether the user has silenced what the rewrite is there to mend. If so, other errors are left."""
        settings = self.source.settings
        if not (self.comments or settings.ignore):
            return False
        problems = settings.problems(site.command)
        silenced = [problem for problem in problems if self._silenced(site, problem)]
        heard = [p for p in problems if p not in silenced and settings.reports(p.rule)]
        if not silenced or (heard and all(problem.severity == "warning" for problem in silenced)):
            return False
        note = f"the command is not rewritten, since `{silenced[0].rule}` is ignored for it"
        self._report(site, tuple(p._replace(notes=(*p.notes, note)) for p in heard if p.severity == "error"))
        return True

    def _report(self, site: Site, problems: tuple[Problem, ...]) -> None:
        if site.assumes_external_write:
            return
        found = (placed(problem, site, self.source) for problem in problems)
        heard = [finding for finding in found if not self.is_ignored(finding.rule, site, finding.span)]
        self._findings += heard
        if any(finding.severity == "error" for finding in heard):
            self._left.add(subject(site))

    def _draft(self, index: int, site: Site, rewrite: Rewrite) -> None:
        try:
            draft = self._planner.draft(site, rewrite)
        except Unwritable as error:
            self._unwritten[index] = str(error)
        else:
            self._drafts |= {index: draft} if draft.edits else {}

    def has_safe_draft(self, ports: Sequence[Porter]) -> bool:
        """Trying drafts takes another evaluation, which for the others only gives the reasons."""
        drafts = [*self._drafts.values(), *(draft for each in ports for draft in each.drafts.values())]
        return not all(draft.risk for draft in drafts)

    def _objection(self, ports: Sequence[Porter], key: Key, draft: Draft) -> str | None:
        """What the binaries have against a draft."""
        assert self._verify
        if (site := draft.site) is None:
            return next(each for each in ports if key in each.drafts).objection(self._verify, key)
        path = self.source.file_at(site.route[0].start if site.route else 0)[0]
        after = site.command._replace(words=draft.words)
        return None if site.assumes_external_write else self._verify(site.command, after, path)

    def _leave(self, index: int, reason: str) -> None:
        site, message = self.source.sites[index], f"this command is left as it is: {reason}"
        dashes = map(site.place.dashes, range(len(site.command.words))) if reason == BUILT else ()
        built = next(filter(None, dashes), None)
        if built and not self.is_ignored("not-rewritten", site, built):
            notes, advice = (self._advice(index, "in all, it is to give"),), joining(self.source, built.start)
            self._findings.append(Finding("not-rewritten", "error", built, message, notes, advice))
            self._left.add(subject(site))
        elif not built and self._say(index, "not-rewritten", "error", message, "by hand, make it"):
            self._left.add(subject(site))

    def _advice(self, index: int, lead: str) -> str:
        rewrite = self._migrations[index].rewrite
        return f"{lead}: {_spelt(self.source, self.source.sites[index], rewrite)}" if lead and rewrite else ""

    def _say(self, index: int, rule: str, severity: Severity, message: str, lead: str = "") -> bool:
        """False where it is silenced."""
        site = self.source.sites[index]
        span = _changed(site, self._migrations[index])
        if self.is_ignored(rule, site, span):
            return False
        # All the commands of a plugin wait for one port, which has its own finding.
        if (
            said := (rule, None if message.endswith(f": {TO_BE_PORTED}") else subject(site), message)
        ) not in self._said:
            self._said.add(said)
            self._findings.append(Finding(rule, severity, span, message, (), self._advice(index, lead)))
        return True

    def _planned(self, ports: Sequence[Porter], convert: Convert | None) -> tuple[Plan, list[Conversion]]:
        """A converter takes all the commands that go through it, which may spoil the rewrites of others."""
        verify = partial(self._objection, ports) if self._verify else None
        drafts = self._drafts | {key: draft for each in ports for key, draft in each.drafts.items()}
        stuck, converted = set[int](), list[Conversion]()
        while True:
            taken = {index for each in converted if self._allow_unsafe for index in each.sites}
            plan = self._planner.plan(
                {k: d for k, d in drafts.items() if k not in taken}, self._allow_unsafe, verify
            )
            plan = plan._replace(refused=self._unwritten | plan.refused)
            more = {key for key in plan.refused if isinstance(key, int)} - stuck
            if not (convert and more) or verify:
                return plan, converted
            stuck |= more
            before, converted = converted, list(convert(stuck))
            if converted == before or not self._allow_unsafe:
                return plan, converted

    def _converted(self, conversion: Conversion) -> Revision:
        edits, (message, *notes) = conversion.draft.edits, conversion.draft.risk.split("; ")
        lead = "review this rewrite" if self._allow_unsafe else "this rewrite needs --unsafe"
        finding = Finding(
            "unsafe-rewrite",
            "warning",
            self.source.sites[min(conversion.sites)].route[-1],
            f"{lead}: {message}",
            tuple(notes),
        )
        findings = () if self.is_ignored(finding.rule, None, finding.span) else (finding,)
        if self._allow_unsafe:
            return Revision(edits, findings, (Made(conversion.draft.files, True),))
        return Revision(findings=findings, unsafe=1)

    def finish(self, ports: Sequence[Porter] = (), convert: Convert | None = None) -> Revision:
        plan, converted = self._planned(ports, convert)
        taken = {index for each in converted for index in each.sites}
        for index in self._migrations:
            if index in plan.refused:
                if index not in taken:
                    self._leave(index, plan.refused[index])
            elif draft := plan.waiting.get(index):
                message = f"this rewrite needs --unsafe: {draft.risk}"
                if self._say(index, "unsafe-rewrite", "warning", message, "with --unsafe, it writes"):
                    self._unsafe.add(draft.subject)
            elif draft := plan.made.get(index):
                self._report(self.source.sites[index], self._migrations[index].problems)
                if draft.risk:
                    self._say(index, "unsafe-rewrite", "warning", f"review this rewrite: {draft.risk}")
        commands = {key: draft for key, draft in plan.made.items() if draft.site}
        edits = merged(edit for draft in commands.values() for edit in draft.edits)
        fixes = made(commands.values())
        if retargeting.moved(commands):
            is_ignored = partial(self.is_ignored, "not-rewritten", None)
            others, remarks = retargeting.other_tools(self.source, commands, edits, is_ignored)
            self._findings += remarks
            edits = merged([*edits, *others])
            # A release's tools read each other's output, so their files move together.
            files = frozenset(edit.span.start // FILE_SPACE for edit in edits)
            fixes = tuple(fix._replace(files=files) for fix in fixes)
        counts = len(self._unsafe - self._left), len(self._left)
        revision = Revision(edits, tuple(in_order(self._findings)), fixes, *counts)
        revisions = [*(each.revision(plan) for each in ports), *map(self._converted, converted)]
        return reduce(Revision.beside, revisions, revision)


def _changed(site: Site, migration: Migration) -> Span:
    """The first thing that a rewrite changes."""
    for change in migration.rewrite.changes if migration.rewrite else ():
        if not isinstance(change, MergeStderr):
            return site.place.locate(change.word, change.span if isinstance(change, Splice) else None)
    return site.place.locate(0)


def _spelt(source: Source, site: Site, rewrite: Rewrite) -> str:
    """The new command for a person to read, with its redirections, and each unknown word as it is written."""
    start, end = site.route[-1] if site.route else site.place.extent
    base, text = start - start % FILE_SPACE, source.file_at(start)[1]
    words = list(site.command.words)
    changed = {change.word for change in rewrite.changes if not isinstance(change, MergeStderr)}
    for index, word in enumerate(words):
        place = site.place.locate(index) if HOLE in word and index not in changed else None
        if place and start <= place.start < place.end <= end:
            words[index] = HOLE * 2 + text[place.start - base : place.end - base]
    spelled = [
        word[2:] if word.startswith(HOLE * 2) else spell(word.replace(HOLE, "..."))
        for word in apply_changes(words, rewrite.changes)
    ]
    if site.command.context.test or site.command.context.piped:
        spelled += _REDIRECTION.findall(text, start - base, end - base)
    return " ".join([*spelled, "2>&1"] if MergeStderr() in rewrite.changes else spelled)
