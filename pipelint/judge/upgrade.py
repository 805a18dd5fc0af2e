"""Migration under the rules' guard: a rewrite stands only if the target takes all of the new command."""

from __future__ import annotations

import re
from functools import lru_cache

from pipelint.dialect.outcome import Migration, Style
from pipelint.judge.coverage import reaching
from pipelint.judge.quoting import quoted
from pipelint.judge.registry import dialect_of, doubted, errors, stand_in
from pipelint.llvm.catalog.library import RELEASES, Library
from pipelint.llvm.catalog.timeline import ranges
from pipelint.llvm.rules.wording import for_shell
from pipelint.model import (
    HOLE,
    Change,
    Command,
    Insert,
    MergeStderr,
    Problem,
    Release,
    Replace,
    Rewrite,
    Splice,
    Unwritable,
    apply_changes,
)
from pipelint.sites.tools import recognize

_MOST_REPAIRS = 50  # of one command, which is read again after each
_LOADS = re.compile(r"--?load(?:-(?:pass|dialect)-plugin)?(?:=|$)|-f(?:pass-)?plugin=")


def rewritten(command: Command, rewrite: Rewrite) -> Command:
    return command._replace(words=apply_changes(command.words, rewrite.changes))


@lru_cache(maxsize=16384)
def migrate(
    command: Command, source: Release | None, target: Release, library: Library, retarget: bool = False
) -> Migration:
    context = command.context
    if context.unquoted and not (context.guarded or context.expects_failure) and reaching(command, [target]):
        plain = command._replace(context=context._replace(unquoted=()))
        return quoted(command, migrate(plain, source, target, library, retarget))
    if context.releases is not None:
        if not reaching(command, [target]):
            return Migration()
        origin = source if source and reaching(command, [source]) else None
        found = migrate(_unconditional(command), origin, target, library, retarget)
        return found if context.named else _for_all_that_reach(command, found, library)
    if context.named:
        return _of_several_releases(command, source, target, library)
    origin = context.release or source
    # A test that expects a failure is migrated only where that failure is known not to be the refusal.
    if context.guarded or (context.expects_failure and (not origin or errors(command, origin, library))):
        return Migration()
    if context.release and context.release != target:
        return _of_another_release(command, context.release, target, library, retarget)
    dialect, source = dialect_of(command.tool), None if context.release else source
    proposal = dialect.migrate(command, source, target, library)
    if proposal.rewrite is None:
        stated = any(problem.severity == "error" for problem in proposal.problems)
        return proposal if stated else Migration(None, proposal.problems + errors(command, target, library))
    after = rewritten(command, proposal.rewrite)
    if after == command:
        return Migration(None, errors(command, target, library))
    if left := errors(after, target, library) and errors(after, target, library.after_ports):
        return Migration(None, _blocking(errors(command, target, library), left))
    if source and dialect.migrate(after, source, target, library).rewrite:
        message = (
            f"LLVM {source} and {target} read this command differently, and no text means the same to both"
        )
        new = " ".join(for_shell(word) for word in after.words if word not in command.words)
        help = f"once the project has moved, write {new}"
        return Migration(None, (Problem("not-rewritten", "error", 0, None, message, help=help),))
    return proposal._replace(rewrite=doubted(proposal.rewrite, command.tool, target, library))


def repaired(
    command: Command, left: Migration, source: Release | None, target: Release, library: Library, unsafe: bool
) -> Migration:
    """For a command that `migrate` has `left`: first the rules' own fixes, and then the migration."""
    context = command.context
    if not any(problem.severity == "error" for problem in left.problems) or context.release not in (
        None,
        target,
    ):
        return left
    from pipelint.mlir.migrate.stages import Stages

    stages, risks, spliced = Stages(command), list[str](), set[int]()
    for _ in range(_MOST_REPAIRS):
        fixes = (problem.rewrite for problem in errors(stages.command, target, library) if problem.rewrite)
        own = (f for f in fixes if (unsafe or f.safe) and all(isinstance(c, Splice) for c in f.changes))
        if (fix := next(own, None)) is None:
            return left
        stages.apply(fix.changes)
        risks.append(fix.risk)
        spliced.update(change.word for change in fix.changes if isinstance(change, Splice))
        rewrite, problems = migrate(
            stages.command._replace(context=context._replace(unquoted=())), source, target, library
        )
        if not any(problem.severity == "error" for problem in problems):
            break
    else:
        return left
    changes, risk = rewrite or Rewrite(())
    stages.apply(changes)
    try:
        whole = stages.draft(spliced | {c.word for c in changes if isinstance(c, Splice)}).rewrite()
    except Unwritable:
        return left
    changes = (*(whole.changes if whole else ()), *(c for c in changes if isinstance(c, MergeStderr)))
    rewrite = Rewrite(changes, "; ".join(dict.fromkeys(filter(None, [*risks, risk]))))
    found = quoted(command, Migration(rewrite, tuple(problem._replace(span=None) for problem in problems)))
    return _for_all_that_reach(command, found, library) if context.releases or context.named else found


def _unconditional(command: Command) -> Command:
    return command._replace(context=command.context._replace(releases=None))


def _for_all_that_reach(command: Command, migration: Migration, library: Library) -> Migration:
    """A project that tests the release, or names several, keeps them working. No rewrite may break one."""
    rewrite, context = migration.rewrite, command.context
    if rewrite is None or (context.release and not context.named):
        return migration
    before, after = _unconditional(command), _unconditional(rewritten(command, rewrite))
    reached = reaching(command, context.named or RELEASES)
    if lost := [r for r in reached if not errors(before, r, library) and errors(after, r, library)]:
        why = (
            "its program may also be of LLVM {}"
            if context.named
            else "its release test also lets LLVM {} through"
        )
        risk = f"{why.format(ranges(lost))}, where the new text fails"
        if context.named and not context.is_search:
            message, advice = f"this command is left as it is: {risk}", "choose the flags by the release"
            return Migration(None, (Problem("not-rewritten", "error", 0, None, message, help=advice),))
        rewrite = rewrite._replace(risk="; ".join(filter(None, [rewrite.risk, risk])))
    return migration._replace(rewrite=rewrite)


def _blocking(before: tuple[Problem, ...], after: tuple[Problem, ...]) -> tuple[Problem, ...]:
    """The errors that a rewrite would not mend, at their places in the command as it stands."""
    messages = {problem.message for problem in after}
    note = "the command is left whole until this is mended"
    same = [
        problem._replace(notes=(*problem.notes, note)) for problem in before if problem.message in messages
    ]
    moved = after[0]._replace(word=0, span=None, message=f"once migrated, {after[0].message}", rewrite=None)
    return tuple(same) or (moved,)


def _of_several_releases(
    command: Command, source: Release | None, target: Release, library: Library
) -> Migration:
    context = command.context
    if context.release and target not in context.named:
        message = f"left alone, since it names LLVM {ranges(context.named)}"
        return Migration(
            None, (Problem("not-rewritten", "warning", 0, None, message, help=f"add {target} to these"),)
        )
    own = context._replace(named=(), is_search=False, release=context.release and target)
    return _for_all_that_reach(
        command, migrate(command._replace(context=own), source, target, library), library
    )


def _of_another_release(
    command: Command, named: Release, target: Release, library: Library, retarget: bool
) -> Migration:
    found = recognize(command.words)
    if not (retarget and found and found.release_spans and named < target):
        help = f"--retarget moves it to {target}" if named < target else "pipelint only upgrades"
        message = f"left alone, since it names LLVM {named}"
        return Migration(None, (Problem("not-rewritten", "warning", 0, None, message, help=help),))
    unnamed = command._replace(context=command.context._replace(release=None))
    rewrite, problems = migrate(unnamed, named, target, library)
    if any(problem.severity == "error" for problem in problems):
        return Migration(None, problems)
    renames = tuple(Splice(0, span, str(target)) for span in sorted(found.release_spans))
    changes, risk = rewrite or ((), "")
    if any(_LOADS.match(word) for word in command.words):
        risk = "; ".join(filter(None, [risk, f"the plugin that it loads must be rebuilt for LLVM {target}"]))
    return Migration(Rewrite(renames + changes, risk), problems)


def styled(
    command: Command,
    migration: Migration,
    source: Release | None,
    target: Release,
    style: Style,
    library: Library,
) -> Migration:
    """With the pipelines of a rewritten command as `reformat` would leave them."""
    if migration.rewrite is None or command.tool.is_mlir:  # which has only one style
        return migration
    after = rewritten(command, migration.rewrite)
    if after.words[0] != command.words[0]:
        after = after._replace(context=after.context._replace(release=after.context.release and target))
    formatting = reformat(after, target, style, library).rewrite
    final = rewritten(after, formatting) if formatting and formatting.safe else after
    if len(final.words) != len(after.words) or migrate(final, source, target, library).rewrite:
        return migration
    pairs = zip(after.words, final.words, strict=True)
    new = {old: word for old, word in pairs if old != word and HOLE not in old}
    changes: list[Change] = []
    for index, word in enumerate(command.words):
        own = [change for change in migration.rewrite.changes if getattr(change, "word", None) == index]
        spliced = apply_changes([word], [c._replace(word=0) for c in own if isinstance(c, Splice)])[0]
        if spliced in new and not any(isinstance(change, Replace) for change in own):
            own = [Replace(index, (spliced,)), *(change for change in own if isinstance(change, Insert))]
        changes += [
            c._replace(words=tuple(new.get(w, w) for w in c.words)) if isinstance(c, Replace | Insert) else c
            for c in own
        ]
    changes += [change for change in migration.rewrite.changes if isinstance(change, MergeStderr)]
    return migration._replace(rewrite=migration.rewrite._replace(changes=tuple(changes)))


@lru_cache(maxsize=16384)
def reformat(command: Command, release: Release, style: Style, library: Library) -> Migration:
    context = command.context
    if context.guarded or context.expects_failure or not reaching(command, [release]):
        return Migration()
    # How LLVM nests a pass is in the catalog. MLIR's canonical text differs only in its spaces.
    if not command.tool.is_mlir and stand_in(command.tool, context.release or release, library):
        return Migration()
    found = dialect_of(command.tool).reformat(command, context.release or release, style, library)
    return _for_all_that_reach(command, found, library) if context.releases or context.named else found
