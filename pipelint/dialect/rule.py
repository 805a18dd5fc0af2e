"""What a rule is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from pipelint.model import HOLE, Problem, Rewrite, Severity, Span

Subject = TypeVar("Subject")

MOST_REPORTS = 500  # of one rule on one command


class Example(NamedTuple):
    """Two texts: the rule reports `bad` on that release, and nothing reports `good`."""

    release: str
    bad: str
    good: str
    suffix: str = "sh"  # of a file that holds them
    source: str = ""  # for what only `migrate` reports: the release that they are written for


class Report(NamedTuple):
    """What a rule has to say of one place in a command."""

    word: int
    span: Span | None
    message: str
    help: str
    notes: tuple[str, ...] = ()
    rewrite: Rewrite | None = None
    of_form: bool = False


class Rule(Generic[Subject]):
    """A visitor with its manual page. The first paragraph of `text` is its summary."""

    def __init__(
        self,
        name: str,
        severity: Severity,
        text: str,
        examples: tuple[Example, ...],
        visit: Callable[[Subject], Iterable[Report]],
    ) -> None:
        self.name = name
        self.severity = severity
        self.text = text
        self.examples = examples
        self.visit = visit
        self.default = True  # it is reported unless the settings say otherwise

    def problems(self, subject: Subject) -> list[Problem]:
        found: list[Problem] = []
        for report in self.visit(subject):
            if len(found) == MOST_REPORTS:
                note = f"this command has more findings of `{self.name}`, which are not shown"
                return [*found[:-1], found[-1]._replace(notes=(*found[-1].notes, note))]
            found.append(self.problem(report))
        return found

    def problem(self, report: Report) -> Problem:
        word, span, message, help, notes, rewrite, of_form = report
        message, help = message.replace(HOLE, "..."), help.replace(HOLE, "...")
        return Problem(self.name, self.severity, word, span, message, notes, help, rewrite, of_form)


def rule(
    name: str, severity: Severity, text: str, *examples: Example
) -> Callable[[Callable[[Subject], Iterable[Report]]], Rule[Subject]]:
    """Make a visitor into a rule. The text may be indented as a docstring is."""
    return lambda visit: Rule(name, severity, text.replace("\n    ", "\n").strip(), examples, visit)
