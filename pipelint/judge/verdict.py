"""The problems of a command on one release or several, each with its fix."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from pipelint.dialect.outcome import Migration, Style
from pipelint.judge.coverage import gaps, reaching
from pipelint.judge.quoting import unquoted_pipeline
from pipelint.judge.registry import errors, problems
from pipelint.judge.upgrade import migrate, reformat, rewritten, styled
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.catalog.timeline import ranges
from pipelint.llvm.command.essence import essence
from pipelint.llvm.command.reading import read
from pipelint.llvm.rules.wording import for_shell
from pipelint.model import HOLE, Command, MergeStderr, Problem, Release, Replace, Rewrite

_LONGEST_HELP = 300


@lru_cache(maxsize=16384)
def check(
    command: Command, releases: tuple[Release, ...], library: Library, style: Style | None = None
) -> tuple[Problem, ...]:
    """With a `style`, each fix is written so that `fmt` has nothing to add."""
    context = command.context
    if context.guarded or context.expects_failure:
        return ()
    if context.failing_test:
        found = check(
            command._replace(context=context._replace(failing_test=False)), releases, library, style
        )
        return tuple(problem._replace(severity="warning") for problem in found)
    if not (releases := reaching(command, releases)):
        return ()
    if context.unquoted:
        found = check(command._replace(context=context._replace(unquoted=())), releases, library, style)
        return (*unquoted_pipeline.problems(command), *found)
    if context.named and not context.is_search:
        command = command._replace(context=context._replace(release=None, named=()))
    if is_clean(releases, library, command):
        return ()
    found = _merged(command, releases, library) if releases[1:] else problems(command, releases[0], library)
    has_errors = any(problem.severity == "error" for problem in found)
    mending = next(_mending(command, releases, library), None) if has_errors else None

    @cache
    def written(rewrite: Rewrite) -> tuple[Rewrite, str]:
        release = command.context.release or releases[-1]
        other = style and styled(command, Migration(rewrite), None, release, style, library).rewrite
        rewrite = other if other and _suits(command, other, releases, library) else rewrite
        return rewrite, _spelt(command, rewrite, releases)

    def with_fix(problem: Problem) -> Problem:
        if mending and problem.severity == "error":
            return _with_fix(problem, *written(mending), command.tool.is_mlir)
        return problem._replace(rewrite=written(problem.rewrite)[0]) if style and problem.rewrite else problem

    return tuple(map(with_fix, found))


@lru_cache(maxsize=16384)
def is_clean(releases: tuple[Release, ...], library: Library, command: Command) -> bool:
    """Whether there is nothing to say of a command, whatever its input turns out to be."""
    if command.context.release or command.context.unquoted or command.tool.may_be_foreign:
        return False
    return all(_is_clean_on(essence(command, library.catalog(r)), r, library) for r in releases)


@lru_cache(maxsize=16384)
def _is_clean_on(command: Command, release: Release, library: Library) -> bool:
    if HOLE in "".join(command.words) and gaps(command, release, library).holes:
        return False
    reading = read(command, library.catalog(release), library)
    return not (reading.turns_on_triple or problems(command, release, library))


def _merged(command: Command, releases: Sequence[Release], library: Library) -> tuple[Problem, ...]:
    """One problem for each rule and place, in the words of the newest release that has it."""
    having: dict[tuple[object, ...], dict[Release, Problem]] = {}
    for release in releases:
        for problem in problems(command, release, library):
            having.setdefault((problem.word, problem.span or (0, 0), problem.rule), {})[release] = problem
    merged = []
    for key in sorted(having):
        problem = having[key][max(having[key])]
        verb = "fails" if problem.severity == "error" else "applies"
        if problem.rewrite and not _suits(command, problem.rewrite, releases, library):
            notes = (*problem.notes, "no spelling of this suits the whole range")
            problem = problem._replace(notes=notes, rewrite=None)
        merged.append(problem._replace(message=f"{problem.message} ({verb} on {ranges(having[key])})"))
    return tuple(merged)


def _suits(command: Command, rewrite: Rewrite, releases: Sequence[Release], library: Library) -> bool:
    return not any(errors(rewritten(command, rewrite), release, library) for release in releases)


def _mending(command: Command, releases: Sequence[Release], library: Library) -> Iterator[Rewrite]:
    """Rewrites that every one of the releases takes."""
    for release in reversed(releases):
        rewrite = migrate(command, None, release, library).rewrite
        if rewrite and len(releases) > 1 and not _suits(command, rewrite, releases, library):
            rewrite = _explicit(command, rewrite, release, library)
        if rewrite and (len(releases) == 1 or _suits(command, rewrite, releases, library)):
            yield rewrite
    if len(releases) > 1:
        rewrite = reformat(command, releases[-1], "explicit", library).rewrite
        if rewrite and _suits(command, rewrite, releases, library):
            yield rewrite


def _explicit(command: Command, rewrite: Rewrite, release: Release, library: Library) -> Rewrite:
    """With the adaptors written out in the pipeline that it adds, since older releases infer fewer."""
    after = rewritten(command, rewrite)
    formatted = reformat(after, release, "explicit", library).rewrite
    if formatted is None:
        return rewrite
    longer = dict(zip(after.words, rewritten(after, formatted).words, strict=False))
    changes = [
        c._replace(words=tuple(longer[word] for word in c.words)) if isinstance(c, Replace) else c
        for c in rewrite.changes
    ]
    return rewrite._replace(changes=tuple(changes))


def _spelt(command: Command, rewrite: Rewrite, releases: Sequence[Release]) -> str:
    """The part of the command that a rewrite changes, where they are few enough to read."""
    old, new = set(command.words), rewritten(command, rewrite).words
    brought = [index for index, word in enumerate(new) if word not in old]
    words = [for_shell(word) for word in new[brought[0] : brought[-1] + 1]] if brought else []
    spelt = " ".join(words + ["2>&1"] * (MergeStderr() in rewrite.changes))
    suits = f", which all of {ranges(releases)} take" if len(releases) > 1 else ""
    return f"write {spelt}{suits}" if 0 < len(spelt) <= _LONGEST_HELP else ""


def _with_fix(problem: Problem, rewrite: Rewrite, help: str, is_mlir: bool) -> Problem:
    """The hint is spelt from the fix, so the two agree. MLIR's own advice often says why, and is kept."""
    advice = problem.help if help and is_mlir and not problem.help.startswith("write `") else ""
    notes = tuple(dict.fromkeys([*problem.notes, *filter(None, [advice, rewrite.risk])]))
    return problem._replace(help=help or problem.help, notes=notes, rewrite=rewrite)
