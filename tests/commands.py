"""Running pipelint's core on a command line written as a shell would have it."""

import shlex

from pipelint import judge
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.rules.wording import for_shell
from pipelint.model import HOLE, Command, Context, Release, Tool, apply_changes
from pipelint.sites.tools import recognize

LIBRARY = Library()


def release(name):
    return None if name is None else Release.parse(str(name))


def command(line, **context):
    """`$` stands for a part whose value is not known."""
    words = tuple(word.replace("$", HOLE) for word in shlex.split(line))
    found = recognize(words)
    return Command(
        found.tool if found else Tool.PIPELINE, words, Context(release=found and found.release, **context)
    )


def check(line, first, last=None, library=LIBRARY, **context):
    releases = tuple(map(release, range(first, last + 1))) if last else (release(first),)
    return judge.check(command(line, **context), releases, library)


def found(line, first, last=None, **context):
    return [problem.rule for problem in check(line, first, last, **context)]


def spelt(before, rewrite):
    words = apply_changes(before.words, rewrite.changes) if rewrite else before.words
    return " ".join(for_shell(word).replace("...", "$") for word in words)


def migrated(line, source, target, retarget=False, **context):
    """The new command, and `safe`, `unsafe`, `left` or `same`."""
    before = command(line, **context)
    rewrite, problems = judge.migrate(before, release(source), release(target), LIBRARY, retarget)
    if rewrite:
        return spelt(before, rewrite), "safe" if rewrite.safe else "unsafe"
    return spelt(before, None), "left" if any(p.severity == "error" for p in problems) else "same"
