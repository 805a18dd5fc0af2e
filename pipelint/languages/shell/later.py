"""Shell code that runs later, with arguments that are not in view: an alias, or a script that is written."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.flow import ir, operations
from pipelint.flow.ir import Apply, Expr, Operation, Stmt
from pipelint.flow.values import Value, as_arguments, as_text, launch
from pipelint.languages import language_of
from pipelint.languages.shell.syntax import Simple
from pipelint.languages.shell.words import Words
from pipelint.model import Shape, Span, Unknown
from pipelint.text.strings import concatenated
from pipelint.text.views import hole, part_of
from pipelint.text.writer import Argument

_ALIAS = re.compile(r"[\w.-]+=")
_EXTENDS = re.compile(r"""([\w.-]*opt[\w.-]*)=["']\S+ +[-$]""")


def started(script: Expr, at: Span, reason: str) -> Stmt:
    program, option = (Argument(operations.constant(word, at)) for word in ("sh", "-c"))
    rest = Argument(hole(Unknown(reason, at, (), Shape.WORDS)))
    by_shell = Operation(lambda text: launch([program, option, Argument(as_text(text)), program, rest], at))
    return ir.Do(ir.Run(Apply(by_shell, [script], at), at))


def _alias_as_script(setting: Value) -> Value:
    text = as_text(setting)
    value = part_of(text, Span(text.text.find("=") + 1, len(text.text)))
    return concatenated([value, operations.constant(' "$@"')])


def aliases(words: Words, operands: Sequence[Span]) -> list[Stmt]:
    """Whether a script expands an alias hangs on the shell that runs it, so its uses are not followed."""
    reason = "a use of the alias may add to the command"
    body = []
    for span in (span for span in operands if _ALIAS.match(words.source(span))):
        at = words.at(span)
        body.append(started(Apply(Operation(_alias_as_script), [words.scalar(span)], at), at, reason))
        if extended := _EXTENDS.match(words.source(span)):
            body.append(_with_more_flags(extended[1], at))
    return body


def _with_more_flags(name: str, at: Span) -> Stmt:
    """After `alias opt="opt -gvn"`, each `opt` may have flags that it does not show."""
    more = hole(Unknown(f"an alias may give `{name}` more flags", at, ("flags",), Shape.WORDS))
    first = [Argument(operations.constant(name, at)), Argument(more)]
    start = Operation(lambda given: launch([*first, *as_arguments(given)], at))
    body = [ir.Do(ir.Run(Apply(start, [ir.Name(ir.ARGUMENTS, at)], at, operations.constant(name, at)), at))]
    function = ir.Function(name, (), lambda: body, at, "", ir.Scoping.DYNAMIC, is_command=True)
    return ir.Assign(ir.Name(ir.COMMAND + name, at), function, ir.Where.OUTERMOST)


def writes_script(words: Words, command: Simple) -> bool:
    """For `cat > run.sh <<END`, or `tee`. The command has the here-documents that are piped to it."""
    outputs = [*(target for operator, target in command.redirects if ">" in operator), *command.words[1:]]
    texts = filter(None, (words.script.documents.get(target) for _, target in command.redirects))
    by_name = (language_of(words.source(span).strip("\"'")) for span in outputs)
    return "shell" in by_name or "shell" in (language_of("", words.source(text).lstrip()) for text in texts)
