"""Where the project sets a variable from outside its file, in a way that was not followed to a site."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from pipelint import languages
from pipelint.languages import make_command, writes
from pipelint.model import HOLE, Site, Unknown, in_file
from pipelint.project.workspace import Workspace
from pipelint.sites.variants import followed

_TESTS = (".lit", ".test")


def with_setters(workspace: Workspace, sites: Sequence[Site]) -> list[Site]:
    """Each site that takes a default to be overridden, with the places that do so."""
    reached = cache(lambda: followed(sites))

    @cache
    def setter(name: str) -> Unknown | None:
        files = (workspace.passages(path) for path in _holding(workspace, name, (".env",)))
        spans = (
            in_file(span, workspace.base(file.path))
            for file in files
            for span in writes.in_environment(name, file.code, file.path)
        )
        reason = f"it overrides `{name}` in a way that is not followed"
        return next(
            (
                Unknown(reason, span, (name,), cause="setting")
                for span in spans
                if not any(reached().touching(span))
            ),
            None,
        )

    return [
        site._replace(setters=tuple(filter(None, map(setter, _overridden(site)))))
        if site.assumes_external_write
        else site
        for site in sites
    ]


def _overridden(site: Site) -> list[str]:
    """The variables of the environment or of a build, which have capitals for a name."""
    words = enumerate(site.command.words)
    holes = (site.place.unknown(n, at) for n, word in words for at, char in enumerate(word) if char == HOLE)
    names = (hole.names[-1] for hole in holes if hole.cause == "override" and hole.names)
    return [name for name in dict.fromkeys(names) if name.isupper()]


class CommandLines:
    """A `make` may run in a folder that is not known, so its settings may be meant for any file."""

    def __init__(self, workspace: Workspace, started: Sequence[Site]) -> None:
        """`started` are the sites that one process has led to in another."""
        self._workspace, self._reached = workspace, followed(started)

    @cached_property
    def _settings(self) -> list[make_command.Setting]:
        workspace, found = self._workspace, []
        for path in dict.fromkeys(
            path for sign in make_command.SIGNS for path in _holding(workspace, sign, _TESTS)
        ):
            own, hands_on = make_command.settings(workspace.passages(path))
            found += [(path, setting) for setting in own]
            script = os.path.basename(path)
            for user in _holding(workspace, script) if hands_on else ():
                found += [
                    (user, given) for given in make_command.given_to(script, workspace.passages(user).code)
                ]
        placed = (
            setting._replace(span=in_file(setting.span, workspace.base(path))) for path, setting in found
        )
        return [
            setting
            for setting in placed
            if not (setting.is_given and any(self._reached.touching(setting.span)))
        ]

    def read_by(self, text: str) -> dict[str, Unknown]:
        """Those that may give passes to a file, by their names. Its text comes with all that it includes."""
        read, in_flags = make_command.reads(text) if self._settings else ((), ())
        found: dict[str, Unknown] = {}
        for name, span, may_be_flag, _ in self._settings:
            if name not in found and name in (read if may_be_flag else in_flags):
                reason = f"it sets `{name}` for a `make` that is not followed"
                found[name] = Unknown(reason, span, cause="setting", identity=name)
        return found


def _holding(workspace: Workspace, word: str, endings: tuple[str, ...] = ()) -> Iterator[str]:
    """Of the files that can start a process, and those with these endings."""
    workspace.searched.add(word)
    yield from (path for path, text in workspace.files(*languages.STARTERS) if word in text)
    others = (path for path in workspace.listing.paths if path.endswith(endings))
    yield from (path for path in others if word in (workspace.text(path) or ""))
