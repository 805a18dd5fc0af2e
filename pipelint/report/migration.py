"""What a run of `migrate` comes to: its totals, and the verdicts on the tests that it tried."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from pipelint.fixes.revision import Tried, Verdict
from pipelint.report.terminal import counted, visible

_TOTALS = {
    Verdict.PASSES: "passing",
    Verdict.STALE: "with a right rewrite and stale CHECK lines",
    Verdict.FAILS: "failing",
    Verdict.FAILED_BEFORE: "failing before",
    Verdict.UNTRIED: "that could not be tried",
}
_HEADINGS = {
    Verdict.STALE: "The rewrite is right, but the CHECK lines are stale:",
    Verdict.FAILS: "These fail. With no --from-plugin, it is not known whether they did before:",
    Verdict.FAILED_BEFORE: "These failed before:",
    Verdict.UNTRIED: "These could not be tried:",
}


def tests(tried: Sequence[Tried]) -> Iterator[str]:
    """The places that need a person, and then the totals."""
    for verdict, heading in _HEADINGS.items():
        own = [test for test in tried if test.verdict is verdict]
        yield f"\n{heading}\n" * bool(own)
        for test in own:
            yield visible(f"  {test.path}{f':{test.line}' * bool(test.line)}: {test.reason}") + "\n"
    for opt in dict.fromkeys(test.regenerating for test in tried if test.regenerating):
        paths = [test.path for test in tried if test.regenerating == opt]
        words = [
            "update_test_checks.py",
            "--opt-binary",
            opt,
            *(f"./{p}" if p[0] == "-" else p for p in paths),
        ]
        yield f"\nAfter --fix, this regenerates the CHECK lines of {counted(len(paths), 'test')}:\n"
        yield f"  {visible(shlex.join(words))}\n"
    counts = Counter(test.verdict for test in tried)
    shown = (each for each in _TOTALS if counts[each] or each is not Verdict.FAILS)
    parts = ", ".join(f"{counts[verdict]} {_TOTALS[verdict]}" for verdict in shown)
    yield f"\n{counted(len(tried), 'test')}: {parts}.\n" * bool(tried)


def test_record(test: Tried) -> dict[str, object]:
    return {
        "path": test.path,
        "line": test.line or None,
        "verdict": test.verdict.value,
        "reason": test.reason,
    }
