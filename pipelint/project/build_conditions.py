"""The releases for which a source file is compiled at all: a build or another file may leave it out."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import NamedTuple, cast

from pipelint.flow import ir, programs
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.frames import Frame
from pipelint.flow.limits import FEWEST_PARTS
from pipelint.flow.protocols import Loader, Observer
from pipelint.flow.releases import EVERY
from pipelint.languages import builds
from pipelint.languages.linking import LISTFILE
from pipelint.languages.pass_api import Picked
from pipelint.model import HOLE, Span
from pipelint.project import files
from pipelint.project.analysis import Analysis
from pipelint.project.answers import Answers
from pipelint.project.gitignore import upwards
from pipelint.sites.sequences import When, when

_MOST_INCLUDERS = 20


class _Mention(NamedTuple):
    folder: str  # of the file that has it
    name: str
    reach: Callable[[], When]  # a build names many files, and few of them are asked about
    removes: bool


class _Picker(Observer[Evaluator]):
    def __init__(self, named: Callable[[str], object]) -> None:
        self._named = named
        self.picked: list[tuple[Picked, Frame]] = []

    def watches(self, subject: object) -> bool:
        names = subject.names if isinstance(subject, Picked) else ()
        return any(self._named(os.path.basename(name)) for name in names)

    def watched(self, evaluator: Evaluator, watched: ir.Watched) -> None:
        if isinstance(watched.subject, Picked):
            self.picked.append((watched.subject, evaluator.at))


def _when_at(evaluator: Evaluator, at: Frame, span: Span) -> When:
    evaluator.work.grant(lambda: FEWEST_PARTS)
    with evaluator.moved(at):
        return when(evaluator, span)


def _either(whens: list[When]) -> When:
    """With none, there is nothing to keep a release away."""
    if not whens:
        return When()
    sure = frozenset().union(*(each.releases for each in whens if not each.doubt))
    doubts = [each for each in whens if each.doubt and each.releases - sure]
    return When(sure.union(*(each.releases for each in doubts)), doubts[0].doubt if doubts else None)


class BuildConditions:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._workspace = analysis, analysis.workspace
        self._whens: dict[str, When] = {}
        self._runs: dict[str, dict[str, list[_Mention]]] = {}

    def when(self, path: str) -> When:
        if path not in self._whens:
            self._whens[path] = When()  # for files that include each other
            language = self._workspace.language(path)
            if self._workspace.root and builds.is_listed(path):
                self._whens[path] = self._by_build(path)
            elif self._workspace.root and language and (name := builds.included_as(path, language)):
                self._whens[path] = self._by_includers(name, language)
        return self._whens[path]

    def _mentions(self, path: str, language: str) -> dict[str, list[_Mention]]:
        """A build is slow to evaluate, and an edit of a source file leaves it as it was."""
        if path not in self._runs:
            run, sources = partial(self._run, path, language), [self._workspace]
            answers, found = self._workspace.derived(path, _Picker, run)
            if answers.hold_for(sources):
                answers.sources = sources
            else:
                _, found = run()
            self._runs[path] = found
        return self._runs[path]

    def _run(self, path: str, language: str) -> tuple[Answers, dict[str, list[_Mention]]]:
        answers, by_name = Answers([self._workspace]), dict[str, list[_Mention]]()
        evaluator = programs.new_evaluator(cast(Loader, answers), picker := _Picker(answers.named))
        self._analysis.run(evaluator, path, language)
        for picked, at in picker.picked:
            folder = os.path.dirname(self._workspace.path_at(picked.span.start))
            reach = cache(partial(_when_at, evaluator, at, picked.span))
            for name in picked.names:
                mention = _Mention(folder, name.rstrip("/"), reach, picked.removes)
                by_name.setdefault(os.path.basename(mention.name), []).append(mention)
        return answers, by_name

    def _by_build(self, path: str) -> When:
        root = self._workspace.root
        folders = [folder for folder in upwards(os.path.dirname(path)) if files.is_within(folder, root)]
        texts = {file: self._workspace.text(file) for file in (os.path.join(f, LISTFILE) for f in folders)}
        listfiles = [file for file, text in texts.items() if text]
        name = os.path.basename(path)
        naming = [text for text in self._testing if name in text]
        if not listfiles or not (
            naming or any(builds.may_test_release(texts[file] or "") for file in listfiles)
        ):
            return When()
        for listfile in reversed(listfiles):  # the outermost may lead here in a way that is not followed
            mentions = self._mentions(listfile, builds.LANGUAGE)
            if found := [m for m in mentions.get(name, ()) if _names(m, path)]:
                kept = _either([m.reach() for m in found if not m.removes])
                taken = [m.reach() for m in found if m.removes and m.reach().releases != EVERY]
                return When(kept.releases.difference(*(each.releases for each in taken)), kept.doubt)
        mentions = self._mentions(listfiles[-1], builds.LANGUAGE)
        for folder in folders:  # its files may be globbed
            if found := [m for m in mentions.get(os.path.basename(folder), ()) if _names(m, folder)]:
                return _either([m.reach() for m in found])
        return When()

    @cached_property
    def _testing(self) -> list[str]:
        return [text for _, text in self._workspace.files(builds.LANGUAGE) if builds.may_test_release(text)]

    def _by_includers(self, name: str, language: str) -> When:
        includers = [
            path for path, text in self._workspace.files(language) if builds.includes(name, text, language)
        ]
        whens = []
        for includer in includers if len(includers) <= _MOST_INCLUDERS else ():
            if not builds.may_be_guarded(name, self._workspace.text(includer) or "", language):
                whens.append(self.when(includer))
                continue
            found = self._mentions(includer, language).get(name, ())
            whens += [m.reach().within(self.when(includer)) for m in found] or [When()]
        return _either(whens)


def _names(mention: _Mention, path: str) -> bool:
    """A name may be relative to its file, or to a variable whose value is not known."""
    folder, name = mention.folder, mention.name
    _, hole, tail = builds.with_holes(name).rpartition(HOLE)
    if hole:
        return path.endswith(os.path.normpath(f"/{tail.lstrip('/')}"))
    return path == os.path.normpath(os.path.join(folder, tail)) or (
        files.is_within(path, folder) and "/" in tail and path.endswith(os.path.normpath(f"/{tail}"))
    )
