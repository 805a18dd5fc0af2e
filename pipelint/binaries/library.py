"""Building the catalog of a `libLLVM`, for a release or a product that comes with no `opt`.

The prober of `opt` asks its questions of `library_host.py`. What only `opt` itself knows is taken from a
shipped catalog, and `borrowed` says so.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from difflib import SequenceMatcher
from pathlib import Path

from pipelint.binaries import driver, expansions, occurrences, options, passes
from pipelint.binaries.binary import TIMEOUT, Opt, Run, without_viewers
from pipelint.binaries.candidates import gather
from pipelint.binaries.catalog import detailed
from pipelint.binaries.image import data_of
from pipelint.dialect import storage
from pipelint.dialect.storage import Document
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.expansion import points, write_points
from pipelint.llvm.syntax import parse
from pipelint.model import PipelintError, Release

_BORROWED = ("habits", "flags", "extension_points", "extension_places", "options of opt itself")


class Hosted(Opt):
    """A library that answers as its `opt` would."""

    name = "opt"

    def __init__(self, path: str, host: subprocess.Popen[str]) -> None:
        self.path, self.plugins, self._host, self._turn = path, [], host, threading.Lock()

    @property
    def program(self) -> str:
        return self.path

    def run(self, *words: str, module: bytes = b"") -> Run:
        assert self._host.stdin and self._host.stdout and self._host.stderr
        with self._turn:
            print(json.dumps([words, module.decode()]), file=self._host.stdin, flush=True)
            if not (answer := self._host.stdout.readline()):
                why = self._host.stderr.read().strip()[-300:]
                raise PipelintError(f"cannot probe {self.path} ({why}): name a libLLVM of 17 or later")
        code, out, err = json.loads(answer)
        # With no module nothing has run, so a fatal error is the parser's refusal, as for `default<Os>`.
        if not module:
            err = err.replace("LLVM ERROR: ", f"{self.name}: ")
        return Run(code, out.encode(), err.encode())


@contextmanager
def hosted(path: str) -> Iterator[Hosted]:
    path, pipe = os.path.abspath(path), subprocess.PIPE
    words = [sys.executable, "-I", str(Path(__file__).with_name("library_host.py")), path, str(TIMEOUT)]
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as stubs:
        search = without_viewers(stubs)
        env = {**os.environ, "PATH": search, "TMPDIR": scratch, "LLVM_DISABLE_SYMBOLIZATION": "1"}
        with subprocess.Popen(
            words, stdin=pipe, stdout=pipe, stderr=pipe, cwd=scratch, env=env, text=True
        ) as host:
            yield Hosted(path, host)


def build(
    opt: Hosted, shipped: Mapping[Release, Document], progress: Callable[[str], object] = str
) -> Document:
    whole = [release for release in shipped if "borrowed" not in shipped[release]]
    source = max((release for release in whole if release <= opt.release), default=whole[0])
    base = shipped[source]
    progress("options")
    strings = data_of(Path(opt.path))
    flags = {name: entry for name, entry in base["flags"].items() if name.encode() in strings}
    listed = options.read_help(opt)._replace(flags=dict.fromkeys(flags, ""))
    candidates = gather(opt, flags, shipped.values(), libraries=False)
    known = listed.options | options.hidden_options(opt, listed, candidates.options & candidates.strings)
    candidates.options.update(known)
    progress("passes and analyses")
    adaptors, targets = driver.adaptors(opt), passes.built_targets([*listed.options, *flags])
    found, analyses, alias_analyses = passes.registry(opt, candidates, targets)
    progress("parameters and effects")
    found, analyses = detailed(opt, found, analyses, candidates, adaptors)
    of_opt = {
        name
        for name in storage.shipped("opt-only")["options"]
        if name in base["options"] and not history().fate("options", name, source, opt.release).events
    }
    document: Document = base | {
        "release": str(opt.release),
        "targets": targets,
        "adaptors": adaptors,
        "passes": found,
        "analyses": analyses,
        "alias_analyses": alias_analyses,
        "flags": flags,
        "options": known | {name: base["options"][name] for name in of_opt},
        "optional_values": occurrences.optional_values(opt, known, listed.text)
        | {name: kind for name, kind in base["optional_values"].items() if name in of_opt},
    }
    document |= expansions.sections(opt, document | {"extension_points": {}})
    document["extension_places"] = dict(_places(Catalog(base, source), document["expansions"]))
    return document | {"borrowed": dict.fromkeys(_BORROWED, str(source))}


def _places(base: Catalog, runs: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each extension point stays behind the last pass before it that both releases run."""
    for alias in runs.keys() & base.extension_places.keys():
        old, new = (
            [*expansions.lines(parse(str(text)).elements)] for text in (base.expansions[alias], runs[alias])
        )
        after = {0: 0, len(old): len(new)}
        for first, other, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            after = {first + step: other + step for step in range(1, size + 1)} | after
        moved = (
            point._replace(position=after[max(at for at in after if at <= point.position)])
            for point in points(alias, base)
        )
        yield alias, write_points(moved)
