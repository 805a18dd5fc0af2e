"""The settings of the open files, kept in step with the files that they come from."""

from __future__ import annotations

import os

from pipelint.project.gitignore import upwards
from pipelint.project.projects import Projects
from pipelint.project.settings import FILES, Settings, read_table


class Configuration:
    """Not every editor watches files for its server, so this looks at them itself."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._projects = Projects()
        self._stamps: dict[str, tuple[int, int, int] | None] = {}

    def is_stale(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())

    def settings(self, path: str) -> Settings | None:
        """None for a file that they leave out. Raises `PipelintError` where they are at fault."""
        self._watch(os.path.dirname(path))
        project = self._projects.of_file(path)
        return None if project.leaves_out(path) else project.settings

    def _watch(self, folder: str) -> None:
        """Each place where settings could appear, up to those that hold, and the catalogs that they name."""
        if os.path.join(folder, FILES[0]) in self._stamps:
            return
        for path in (os.path.join(parent, name) for parent in upwards(folder) for name in FILES):
            self._stamps.setdefault(path, _stamp(path))
            if os.path.isfile(path) and (table := read_table(path)) is not None:
                names = table.get("catalogs")
                for name in names if isinstance(names, list) else ():
                    catalog = os.path.join(os.path.dirname(path), str(name))
                    self._stamps.setdefault(catalog, _stamp(catalog))
                return


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
