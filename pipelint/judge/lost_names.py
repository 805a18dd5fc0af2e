"""Names that a release has lost, and that no site accounts for.

This needs no reader for the file's language. Each such word is taken with the command or the list that it
stands in. If that gives a second sign of LLVM, the words are judged as a command of the tool would be.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from heapq import merge
from itertools import islice
from typing import NamedTuple

from pipelint.judge.verdict import check
from pipelint.judge.vocabulary import Weight, api_names, vocabulary
from pipelint.languages import COMPILED, loose_words
from pipelint.languages.passages import Passage, Passages, line_at
from pipelint.languages.signs import LLC_PASS, MLLVM
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.library import Library
from pipelint.model import HOLE, Command, Context, Finding, Release, Span, Tool
from pipelint.sites.tools import program
from pipelint.text.searching import occurrences

RULE = "lost-name"
_OF_NAMES = ("legacy-flag", "legacy-plugin", "unknown-pass", "mlir-unknown-pass", "unavailable-option")
_MOST_SUSPECTS = 5000  # that are looked at in one file
_MOST_FINDINGS = 100  # in one file
_TABLES = (".csv", ".tsv")  # whose rows are all alike
_FOLDER = re.compile(r"(?i)[/\\](?:llvm[-_]?)?([12][0-9])(?:\.[0-9]){0,2}[/\\][^/\\]*$")
_HELP = "pipelint cannot see how this is run, so change it by hand"


class _Word(NamedTuple):
    span: Span
    name: str
    is_flag: bool
    value: str


class LostNames:
    """Of one file. `is_judged` says whether a site accounts for the word at an offset."""

    def __init__(
        self, file: Passages, releases: Sequence[Release], library: Library, is_judged: Callable[[int], bool]
    ) -> None:
        self._file, self._text = file, file.text
        self._releases, self._library, self._is_judged = releases, library, is_judged

    def findings(self, searched: str | None = None) -> Iterator[tuple[str, Finding]]:
        """Each with its name, unless the tool shows that to be LLVM's. They are sought in `searched`."""
        if not self._file.is_record:
            is_table = self._file.path.endswith(_TABLES)
            yield from islice(self._findings(searched), 1 if is_table else _MOST_FINDINGS)

    def _is_of_another_release(self) -> bool:
        """A binding often keeps a folder for each release."""
        named = _FOLDER.search(self._file.path)
        return named is not None and all(release.major != int(named[1]) for release in self._releases)

    def _findings(self, searched: str | None) -> Iterator[tuple[str, Finding]]:
        searched = loose_words.searched(self._file) if searched is None else searched
        words = vocabulary().words_in(searched)
        suspects = vocabulary().suspects(words, "passes=" in searched)
        starts = [self._starts(name) for name in suspects]
        if next(loose_words.tools(searched), None) is not None:
            starts.append(loose_words.tools(self._text))
        yield from self._of_passes(offset for offset in merge(*starts) if not self._is_judged(offset))
        if "-mllvm" in searched and not self._file.is_document:
            yield from self._of_values(MLLVM, Tool.CLANG, "-mllvm -{}")
        if b"llc" in words and not self._file.is_document:
            yield from self._of_values(LLC_PASS, Tool.LLC, "-stop-after {}")
        yield from self._of_tools(words)
        if any(sign in searched for sign in ("LLVM", "llvm", "Llvm")) and not self._is_of_another_release():
            names = api_names(searched, words)
            # The readers of these languages tell the names of C++ from a program's own that look like them.
            if self._file.language in (*COMPILED, "python"):
                names = {name: having for name, having in names.items() if name.startswith(("LLVM", "llvm"))}
            yield from self._of_api(names)

    def _starts(self, word: str) -> Iterator[int]:
        text, found = self._text, occurrences(word, self._text)
        return (start for start, end in found if "-" not in text[start - 1 : start] + text[end : end + 1])

    def _reaching(self, offset: int) -> tuple[Release, ...]:
        from pipelint.languages.surroundings import reaching

        reached = reaching(self._file.code, offset)
        return tuple(release for release in self._releases if release in reached)

    def _of_values(self, pattern: str, tool: Tool, form: str) -> Iterator[tuple[str, Finding]]:
        """The names behind a flag, each judged as the words of `form` would be."""
        for match in islice(re.finditer(pattern, self._file.code), _MOST_SUSPECTS):
            command = Command(tool, (tool.value, *form.format(match[1]).split()))
            span = Span(*match.span(1))
            if not self._is_judged(span.start) and check(command, tuple(self._releases), self._library):
                for problem in check(command, self._reaching(span.start), self._library):
                    yield match[1], Finding(RULE, "warning", span, problem.message, (), problem.help)

    def _of_tools(self, words: set[bytes]) -> Iterator[tuple[str, Finding]]:
        """A file that names the successor too most likely chooses between the two."""
        for name, change in vocabulary().lost_tools.items():
            is_spelt = name.encode() in words and change["to"].encode() not in words
            for start in self._starts(name) if is_spelt else ():
                span, gone = Span(start, start + len(name)), Release(change["gone"])
                passage, is_folder = self._file.at(start), self._text.startswith("/", span.end)
                is_code = passage is Passage.CODE or (
                    passage is Passage.STRING and not self._file.is_document
                )
                is_left = is_code and not is_folder and not self._is_judged(start)
                if is_left and any(release >= gone for release in self._reaching(start)):
                    message = f"`{name}` became `{change['to']}` in MLIR {gone}"
                    advice = f"write `{change['to']}`, here and wherever the build or lit names the tool"
                    yield name, Finding(RULE, "warning", span, message, (), advice)

    def _of_api(self, names: dict[str, tuple[Release, ...]]) -> Iterator[tuple[str, Finding]]:
        end = 0
        for start, name in sorted((at, word) for word in names for at in self._starts(word))[:_MOST_SUSPECTS]:
            having, passage = names[name], self._file.at(start)
            is_code = passage is Passage.CODE or (passage is Passage.STRING and self._is_alone(start, name))
            if start < end or not is_code or self._file.is_document or self._is_judged(start):
                continue
            if gone := [r for r in self._reaching(start) if r > having[0] and r not in having]:
                end = line_at(self._file.code, start).end
                message = f"`{name}` was {timeline.absence(having, gone[-1])}"
                advice = "run the passes as a pipeline, with `LLVMRunPasses` or its binding"
                yield name, Finding(RULE, "warning", Span(start, start + len(name)), message, (), advice)

    def _is_alone(self, start: int, name: str) -> bool:
        """Whether a string is just this name, as one for `dlsym` or an include is."""
        return all(self._file.code[at : at + 1] in "\"'" for at in (start - 1, start + len(name)))

    def _of_passes(self, offsets: Iterator[int]) -> Iterator[tuple[str, Finding]]:
        """One finding for each command or list, however long it is."""
        done = reported = 0
        for offset in islice(offsets, _MOST_SUSPECTS):
            if offset < done or self._file.at(offset) is Passage.COMMENT:
                continue
            from pipelint.languages.surroundings import statement

            around = statement(self._file.code, offset)
            done = min(around.end, line_at(self._file.code, offset).end)
            if around.start < reported:
                reported = around.end
            elif found := next(self._judged(self._words(around), around), None):
                reported = around.end
                yield found

    def _words(self, around: Span) -> list[_Word]:
        found = []
        for match in loose_words.WORD.finditer(self._file.code, *around):
            dashes, name, value = match.groups("")
            if (dashes or vocabulary().weight(name)) and not self._is_judged(match.start("name")):
                found.append(_Word(Span(match.start(), match.end("name")), name, bool(dashes), value))
        return found

    def _judged(self, words: Sequence[_Word], around: Span) -> Iterator[tuple[str, Finding]]:
        for command, places in self._commands(words, around):
            is_faulty = check(command, tuple(self._releases), self._library)
            releases = self._reaching(places[-1].span.start) if is_faulty else ()
            for problem in check(command, releases, self._library) if releases else ():
                word = places[problem.word]
                is_lost = problem.rule in _OF_NAMES and problem.severity == "error"
                if is_lost and not loose_words.is_prose(self._file, word.span, around):
                    notes = (*problem.notes, _HELP)
                    finding = Finding(RULE, "warning", word.span, problem.message, notes, problem.help)
                    is_of_tool = command.tool is Tool.OPT and loose_words.tool_in(self._file.code, around)
                    yield "" if is_of_tool else word.name, finding

    def _commands(self, words: Sequence[_Word], around: Span) -> Iterator[tuple[Command, Sequence[_Word]]]:
        """What the words would be to LLVM's tools, each with the word behind each of its arguments."""
        known, text = vocabulary(), self._file.code[around.start : around.end]
        flags = [word for word in words if word.is_flag]
        tool = loose_words.tool_in(self._file.code, around)
        is_mlir = not tool and (
            loose_words.ANOTHER_OPT.search(text) is not None
            or any(word.name in known.in_mlir and not known.is_llvm(word.name) for word in flags)
        )
        if tool:
            flags = [flag for flag in flags if flag.span.start > tool.start()]
        elif is_mlir or loose_words.ANOTHER_TOOL.search(text) or not self._has_sign(flags, text):
            flags = []
        else:
            flags = [
                flag for flag in flags if known.is_llvm(flag.name) or flag.name in ("load", "enable-new-pm")
            ]
        if flags := [flag for flag in flags if flag.value != "=" or flag.name == "load"]:
            named = program(f"opt{tool['release'] or ''}") if tool else None
            spelled = (f"-load={HOLE}" if f.name == "load" else f"-{f.name}{f.value}" for f in flags)
            if named or not tool:
                yield (
                    Command(Tool.OPT, ("opt", *spelled), Context(named and named.release)),
                    [flags[0], *flags],
                )
        for number, word in enumerate(words):
            may_be_pass = not (word.is_flag or is_mlir) and word.name in known.lost_passes
            if word.name in known.lost_in_mlir and (word.is_flag or self._is_listed(words, number)):
                yield Command(Tool.MLIR_OPT, ("mlir-opt", f"--{word.name}")), [word, word]
            elif may_be_pass and self._is_listed(words, number):
                yield Command(Tool.PIPELINE, (word.name,)), [word]

    def _has_sign(self, flags: Sequence[_Word], text: str) -> bool:
        """Whether flags with no tool in sight are LLVM's."""
        known = vocabulary()
        weights = [known.weight(name) for name in {flag.name for flag in flags} if known.is_llvm(name)]
        if flags and all(flag.name in known.in_mlir for flag in flags) and "mlir" in self._file.code.lower():
            return False
        has_second = len(weights) > 1 or loose_words.HINT.search(text) is not None
        has_one_dash = any(flag.span.end - flag.span.start == len(flag.name) + 1 for flag in flags)
        heaviest = max(weights, default=Weight.NONE)
        return heaviest >= Weight.LIKELY and (has_second or (heaviest is Weight.SURE and has_one_dash))

    def _is_listed(self, words: Sequence[_Word], number: int) -> bool:
        """Whether a name with no dashes stands in a pipeline, or beside another pass in a list."""
        word, weight, code = words[number], vocabulary().weight, self._file.code
        if loose_words.is_in_pipeline(code, word.span.start, weight(word.name) > Weight.COMMON):
            return True
        for other in (*words[max(number - 1, 0) : number], *words[number + 1 : number + 2]):
            first, second = sorted((word.span, other.span))
            is_next = not other.is_flag and loose_words.BETWEEN_ITEMS.fullmatch(code, first.end, second.start)
            is_telling = max(weight(other.name), weight(word.name)) > Weight.COMMON
            if is_next and is_telling and other.name != word.name:
                return True
        return False
