"""Writing the files of a fix whole, or not at all. Half of one can drop a pass for good."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from pipelint.fixes.drafts import connected
from pipelint.fixes.revision import Made
from pipelint.model import Edit, PipelintError
from pipelint.project import files


class Edited(NamedTuple):
    path: str
    text: str  # as it was read
    edits: Sequence[Edit]


def write(planned: Mapping[int, Edited], made: Iterable[Made], root: str) -> dict[int, str]:
    """The files are given by their numbers. Returns those that are not written, each with the reason."""
    fixes: dict[int, list[frozenset[int]]] = {number: [] for number in planned}
    for numbers in {fix.files for fix in made}:
        for number in numbers & planned.keys():
            fixes[number].append(numbers)
    unwritten: dict[int, str] = {}
    for group in connected(fixes):
        if failure := _write_together([planned[number] for number in group], root):
            path, reason = failure
            held = f"a fix in it also changes {path}, which is not written"
            unwritten |= {number: reason if planned[number].path == path else held for number in group}
    return unwritten


def _write_together(group: Sequence[Edited], root: str) -> tuple[str, str] | None:
    """All that needs room on the disk comes first, so that only renames are left to fail or to be cut short.

    Those are undone if they are. Where the process is killed outright they cannot be, so the edits that add
    text go in before those that take any away: a pass may then stand twice, but it is never lost.
    """
    file = group[0]
    try:
        if len(group) == 1:
            files.write(*file, root)
            return None
        with ExitStack() as stack:
            steps = []
            for file, before, after in _steps(group):
                target = files.writable(file.path, root)
                old, new = (stack.enter_context(files.staged(target, file.text, e)) for e in (before, after))
                steps.append((file, target, old, new))
            for file, target, _, _ in steps:
                files.require_unchanged(target, file.text)
            with ExitStack() as undoing:
                for file, target, old, new in steps:  # noqa: B007 (`file` is the one to blame)
                    undoing.callback(_put_back, old, target)
                    os.replace(new, target)
                undoing.pop_all()
    except OSError as error:
        return file.path, f"{error.strerror}"
    except PipelintError as error:
        return file.path, str(error)
    return None


def _steps(group: Sequence[Edited]) -> list[tuple[Edited, Sequence[Edit], Sequence[Edit]]]:
    """Each with the edits that its file has before the step, and after it."""
    adding = [
        [edit for edit in file.edits if len(edit.text) > edit.span.end - edit.span.start] for file in group
    ]
    pairs = list(zip(group, adding, strict=True))
    return [
        *((file, (), added) for file, added in pairs if added),
        *((file, added, file.edits) for file, added in pairs if len(added) < len(file.edits)),
    ]


def _put_back(old: str, target: str) -> None:
    with suppress(OSError):
        os.replace(old, target)
