"""A pipeline that the shell will not pass on, in either dialect."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pipelint.dialect.outcome import Migration
from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.rules.wording import for_shell
from pipelint.model import Command, Replace, Rewrite, Span, Splice

_SPECIAL = re.compile(r"[(<]")


@rule(
    "unquoted-pipeline",
    "error",
    """A pipeline holds `(` or `<` outside quotes, so the shell does not pass it on.

    A bare `(` is a syntax error, and `<O2>` is read as two redirections. lit's own shell takes parentheses.
    """,
    Example("22", "opt -passes=function(sroa) in.ll", "opt -passes='function(sroa)' in.ll"),
    Example("22", "opt -passes=default<O2> in.ll", "opt -passes='default<O2>' in.ll"),
)
def unquoted_pipeline(command: Command) -> Iterator[Report]:
    for index in command.context.unquoted:
        word = command.words[index]
        if special := _SPECIAL.search(word):
            span = Span(*special.span())
            message = f"the shell does not pass on a pipeline with `{special[0]}` outside quotes"
            # The writer puts quotes round any text that needs them, even if it was there before.
            rewrite = Rewrite((Splice(index, span, special[0]),))
            yield Report(index, span, message, f"write {for_shell(word)}", rewrite=rewrite)


def quoted(command: Command, migration: Migration) -> Migration:
    """With the quotes added, in each word that the migration does not write anew."""
    if any(problem.severity == "error" for problem in migration.problems):
        return migration._replace(problems=(*migration.problems, *unquoted_pipeline.problems(command)))
    changes, risk = migration.rewrite or Rewrite(())
    for word, span, *_ in unquoted_pipeline.visit(command):
        own = [change for change in changes if isinstance(change, Splice | Replace) and change.word == word]
        if span and not any(isinstance(c, Replace) or c.span.start <= span.start < c.span.end for c in own):
            changes += (Splice(word, span, command.words[word][span.start]),)
    return migration._replace(rewrite=Rewrite(changes, risk) if changes else None)
