"""CMake: variables, lists, conditions, loops, functions, macros and other files."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial

from pipelint.flow import conditions, ir, operations, releases
from pipelint.flow.ir import Apply, Body, Effect, Expr, Literal, Name, Operation, Stmt, Where
from pipelint.flow.values import Items, Value, as_arguments, as_items, is_many, known_text
from pipelint.languages import release_tests, tests_in_text
from pipelint.languages.cmake import processes, variables
from pipelint.languages.cmake.syntax import LIST, Arguments, Call, as_string, calls
from pipelint.languages.pass_api import Picked
from pipelint.languages.statements import MEANT_TO_FAIL, noticed, require_shallow, used
from pipelint.model import Span
from pipelint.text.views import View, part_of
from pipelint.text.writer import Argument

_SIGNS = {"LESS": "<", "GREATER": ">", "EQUAL": "==", "LESS_EQUAL": "<=", "GREATER_EQUAL": ">="}
_MARKS = {"NOT": "!", "AND": "&&", "OR": "||", "(": "(", ")": ")"}
_SOURCES = (".c", ".cc", ".cpp", ".cxx")
_UNPARSED, _ANY_NUMBER = "UNPARSED_ARGUMENTS", -1
_HEAD = operations.listing(None)._replace(width=1)
_SILENT = frozenset(
    ["mark_as_advanced", "add_dependencies", "project", "cmake_minimum_required", "cmake_policy"]
)


def lower(view: View, names: Collection[str] = ()) -> Body:
    return _Listfile(view).block(calls(view.text), (), 0)[0]


def _section(keyword: Value, options: Value, singles: Value, lists: Value, arguments: Value) -> Value:
    """What `cmake_parse_arguments` gives one keyword. The kinds take no value, one, and any number."""
    if any(map(is_many, as_items(arguments))):
        return next(Items([item]) for item in as_items(arguments) if is_many(item))
    kinds = (options, 0), (singles, 1), (lists, _ANY_NUMBER)
    takes = {name.value.text: count for names, count in kinds for name in as_arguments(names)}
    found: dict[str, list[Argument]] = {_UNPARSED: []}
    current, room = _UNPARSED, 0
    for argument in as_arguments(arguments):
        if (word := argument.value.text) in takes:
            current, room = word, takes[word]
            found[word] = found.get(word, []) if room == _ANY_NUMBER else []
        else:
            found[current if room else _UNPARSED].append(argument)
            room -= room == 1
    wanted = known_text(keyword) or ""
    if takes.get(wanted) == 0:
        return operations.constant("TRUE" if wanted in found else "FALSE")
    return Items(found.get(wanted, []))


def _included(command: str, name: Expr, words: Sequence[str], at: Span) -> Stmt:
    if command == "add_subdirectory":
        return ir.Include(name, at, "cmake", ("{}/CMakeLists.txt",), optional=True, own_scope=True)
    if command == "find_package":
        return ir.Include(name, at, "cmake", ("\0/Find{}.cmake",), optional=True)
    is_module = re.fullmatch(r'[\w"-]+', words[0]) is not None  # it may be one of CMake's own
    optional, may_set = (
        "OPTIONAL" in words or is_module,
        "OPTIONAL" in words or "$" in words[0].rpartition("/")[2],
    )
    return ir.Include(name, at, "cmake", ("{}", "\0/{}.cmake"), optional, writes_if_missing=may_set)


class _Listfile(Arguments):
    def _words(self, call: Call) -> list[str]:
        return [self.source(span) for span in call.arguments]

    def _at(self, call: Call) -> Span:
        return self.at(Span(call.start, call.arguments[-1].end if call.arguments else call.start))

    def block(
        self, pending: Iterator[Call], closers: Sequence[str], depth: int
    ) -> tuple[list[Stmt], Call | None]:
        require_shallow(depth, "its blocks are")
        body: list[Stmt] = []
        for call in pending:
            if call.name in closers:
                return body, call
            if call.name == "if":
                body += self._if(call, pending, depth + 1)
            elif call.name in ("foreach", "while") and call.arguments:
                body.append(self._loop(call, self.block(pending, [f"end{call.name}"], depth + 1)[0]))
            elif call.name == "block":
                body += self._scoped(call, self.block(pending, ["endblock"], depth + 1)[0])
            elif call.name in ("function", "macro") and call.arguments:
                body.append(self._function(call, pending, depth + 1))
            elif call.name not in _SILENT:
                body += [*self._picked(call), *self._command(call)]
        return body, None

    def _scoped(self, call: Call, body: Body) -> Body:
        words = [word.strip('"') for word in self._words(call)]
        if "POLICIES" in words and "VARIABLES" not in words:
            return body
        return [ir.Scoped(body, self._propagated(call), self._at(call))]

    def _propagated(self, call: Call) -> list[Name | ir.Computed]:
        words = self._words(call)
        start = words.index("PROPAGATE") + 1 if "PROPAGATE" in words else len(words)
        return [self.variable(span) for span in call.arguments[start:]]

    def _picked(self, call: Call) -> Body:
        source = self.source(Span(call.start, call.arguments[-1].end)) if call.arguments else ""
        if call.name != "add_subdirectory" and ".c" not in source and "$<" not in source:
            return []
        words = [word.strip('"') for word in self._words(call)]
        names = words[:1] if call.name == "add_subdirectory" else [w for w in words if w.endswith(_SOURCES)]
        picked = Picked(tuple(names), self._at(call), "REMOVE_ITEM" in words)
        body: list[ir.Stmt] = [noticed(picked)] if names else []
        chosen = (re.search(r"(?i)\$<.*(?:llvm|clang).*>:([^<>$]+)>$", word) for word in words)
        if files := tuple(name for match in chosen if match for name in match[1].split(";")):
            doubt = releases.doubt(picked.span, "a generator expression decides whether the file is built")
            body.append(ir.If(ir.Literal(doubt), [noticed(Picked(files, picked.span))]))
        return body

    def _if(self, first: Call, pending: Iterator[Call], depth: int) -> Body:
        arms = []
        call: Call | None = first
        while call and call.name != "endif":
            test = ir.TRUE if call.name == "else" else self._test(call.arguments)
            body, call = self.block(pending, ["elseif", "else", "endif"], depth)
            arms.append((test, body))
        return ir.cascade(arms, ())

    def _test(self, spans: Sequence[Span]) -> Expr:
        def operand(span: Span, is_literal: bool) -> Expr:
            text, value, at = self.source(span), self.scalar(span), self.at(span)
            if not re.fullmatch(r"[A-Za-z_]\w*", text) or text.upper() in ("ON", "OFF", "TRUE", "FALSE"):
                return value
            is_literal = is_literal and not releases.names_version(text)
            return as_string(Name(text, at, value if is_literal else None), at)

        def term(spans: Sequence[Span]) -> Expr:
            at, sign = self.at(Span(spans[0].start, spans[-1].end)), self.source(spans[len(spans) // 2])
            if len(spans) == 1:
                return Apply(conditions.IS_ON, [operand(spans[0], False)], at)
            if len(spans) == 2 and self.source(spans[0]) == "DEFINED":
                return Apply(conditions.TRUTH, [operand(spans[1], False)], at)
            if len(spans) == 3 and sign == "IN_LIST":
                items = Apply(LIST, [self.variable(spans[2])], at)
                return Apply(conditions.CONTAINS, [operand(spans[0], True), items], at)
            sign = sign.removeprefix("VERSION_").removeprefix("STR")
            if len(spans) == 3 and (sign in _SIGNS or sign == "MATCHES"):
                operation = conditions.SEARCHES if sign == "MATCHES" else conditions.comparison(_SIGNS[sign])
                return Apply(operation, [operand(spans[0], False), operand(spans[2], True)], at)
            return Apply(conditions.question(""), [self.scalar(span) for span in spans], at)

        return tests_in_text.combined([(_MARKS.get(self.source(span), ""), span) for span in spans], term)

    def _loop(self, call: Call, body: list[Stmt]) -> Stmt:
        at, words, spans = self._at(call), self._words(call), call.arguments
        if call.name == "while":
            return ir.While(ir.TRUE, [ir.Do(self._test(spans)), *body], at)
        return ir.ForEach(Name(words[0], at), self._items(words[1:], spans[1:], at), body, at)

    def _function(self, call: Call, pending: Iterator[Call], depth: int) -> Stmt:
        inner, unclosed, end = [], 1, len(self.view.text)
        for other in pending:
            unclosed += (other.name == call.name) - (other.name == f"end{call.name}")
            if not unclosed:
                end = other.start
                break
            inner.append(other)
        name, whole = self._words(call)[0], Span(call.start, end)
        source = self.source(whole)
        body = cache(lambda: [*self._parameters(call, source), *self.block(iter(inner), (), depth)[0]])
        scoping = ir.Scoping.MACRO if call.name == "macro" else ir.Scoping.DYNAMIC
        function = ir.Function(name, (), body, self.at(whole), source, scoping)
        return ir.Assign(Name(ir.COMMAND + name.lower(), self._at(call)), function, Where.OUTERMOST)

    def _parameters(self, call: Call, source: str) -> Body:
        at, words = self._at(call), self._words(call)
        given = Name(ir.ARGUMENTS, at)
        values: dict[str, Expr] = {name: ir.Positional(n, at) for n, name in enumerate(words[1:])}
        # From the whole list, so that a fix cannot add or drop an earlier argument that has no parameter.
        for n in re.findall(r"ARGV([0-9]{1,2})\b", source):
            values[f"ARGV{n}"] = Apply(operations.nth(int(n), operations.EMPTY), [given], at)
        if "ARGC" in source:
            values["ARGC"] = Apply(operations.COUNT, [given], at)
        values |= {"ARGV": given, "ARGN": ir.Positional(len(words) - 1, at, rest=True)}
        return [ir.Assign(Name(name, at), value) for name, value in values.items()]

    def _items(self, words: Sequence[str], spans: Sequence[Span], at: Span) -> Expr:
        if words[:1] == ["RANGE"] or "ZIP_LISTS" in words:
            return ir.opaque("its loop is not followed", at, [self.variable(span) for span in spans])
        if words[:1] != ["IN"]:
            return self.listed(spans)
        cut = words.index("ITEMS") if "ITEMS" in words else len(words)
        lists = [Apply(LIST, [self.variable(span)], at) for span in spans[2:cut]]
        return Apply(operations.EXTEND, [*lists, self.listed(spans[cut + 1 :])], at)

    def _command(self, call: Call) -> Body:
        at, words, spans = self._at(call), self._words(call), call.arguments
        if (found := variables.lower(self, call.name, words, spans, at)) is not None:
            return found
        match call.name:
            case "return":
                return [
                    *(ir.Assign(name, name, Where.CALLER) for name in self._propagated(call)),
                    ir.Return(),
                ]
            case "break" | "continue":
                return [ir.Leave[call.name.upper()]]
            case "message":
                # What stands in quotes is for a person alone, and may change.
                bare = [
                    span for span, word in zip(spans, words, strict=True) if "$" in word and word[0] != '"'
                ]
                printed: list[Stmt] = [ir.Print(self.listed(bare), at, is_message=False)] if bare else []
                printed += [ir.Leave.ABORT] if words[:1] == ["FATAL_ERROR"] else []
                return [ir.Print(ir.NOTHING, at), *printed]
            case "include" | "add_subdirectory" | "find_package" if spans:
                return [_included(call.name, self.listed(spans[:1]), words, at)]
            case "install" if words[:1] == ["CODE"] and words[1:]:
                return [ir.Interpret(self.scalar(spans[1]), lower, at)]
            case "cmake_language" if words[:1] == ["CALL"] and re.fullmatch(r"\w+", "".join(words[1:2])):
                return self._command(call._replace(name=words[1].lower(), arguments=spans[2:]))
            case "cmake_language" if words[:1] in (["CALL"], ["EVAL"]):
                return [used(at, [self.listed(spans)]), ir.ExternalWrite("`cmake_language` runs code", at)]
            case "cmake_parse_arguments" if len(spans) > 3:
                return self._parse_arguments(words, spans, at)
        launches = None
        if call.name in processes.LINK_OPTIONS:
            launches = Operation(partial(processes.link_options, at))
        elif call.name in processes.STARTS or any(word.endswith("COMMAND") for word in words):
            launches = Operation(partial(processes.launches, call.name, at))
        body: list[Stmt] = [ir.Do(ir.Run(self._sketch(call, at), at, call.name, launches=launches))]
        if call.name == "set_tests_properties" or (call.name == "set_property" and words[:1] == ["TEST"]):
            failing = Apply(Operation(processes.failing_tests), [self.listed(spans)], at)
            body.append(ir.Do(ir.Watched(MEANT_TO_FAIL, [failing], ir.NOTHING)))
        for word, span in zip(words, spans[1:], strict=False):
            if word.endswith("_VARIABLE"):
                source = " ".join(words).replace("}", "")
                result = ir.Opaque(release_tests.result_of(source, at, "it is what a command gives"))
                body.append(ir.Assign(self.variable(span), result))
        return body

    def _sketch(self, call: Call, at: Span) -> ir.Sketch | Expr:
        def lowered() -> Expr:
            head = Apply(_HEAD, [Literal(operations.constant(call.name, at))], at)
            return Apply(operations.EXTEND, [head, self.listed(spans)], at)

        spans = call.arguments
        mentioned = self.mentioned(spans) if spans else None
        if mentioned is None:
            return lowered()
        spelled = part_of(self.view, Span(spans[0].start, spans[-1].end))
        return ir.Sketch(cache(lowered), spelled, mentioned)

    def _parse_arguments(self, words: Sequence[str], spans: Sequence[Span], at: Span) -> Body:
        given = self.listed(spans[4:])
        if words[0] == "PARSE_ARGV" and words[1].isdecimal() and len(spans) == 6:
            spans, given = spans[2:], Apply(operations.rest(int(words[1][:3])), [Name(ir.ARGUMENTS, at)], at)
        kinds = [Apply(LIST, [self.listed([span])], at) for span in spans[1:4]]
        keyword, underscore = Name("#keyword", at), Literal(operations.constant("_"))
        name = ir.Computed(
            Apply(operations.CONCATENATE, [self.scalar(spans[0]), underscore, keyword], at), at
        )
        value = Apply(Operation(_section, Effect.LISTS), [keyword, *kinds, given], at)
        unparsed = Literal(Items([Argument(operations.constant(_UNPARSED))]))
        keywords = Apply(operations.EXTEND, [*kinds, unparsed], at)
        return [ir.ForEach(keyword, keywords, [ir.Assign(name, value)], at)]
