"""The values of fields in a project's TableGen files, worked out on demand."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from pipelint.languages.mlir_sources import records
from pipelint.languages.mlir_sources.records import Expression, Head, Operator, Record, Reference

# What the files take from MLIR's own, which are not in the project.
_UPSTREAM = """
class PassBase<string a, string b> { string argument = a; string baseClass = b; list options = []; }
class Pass<string a, string op = ""> : PassBase<a, "OperationPass<" # op # ">">;
class InterfacePass<string a, string kind> : PassBase<a, "InterfacePass<" # kind # ">">;
class FunctionPass<string a> : Pass<a, "FuncOp">;
class Option<string v, string a, string t, string default, string text, string more = ""> {
  string argument = a; string type = t; string additionalOptFlags = more;
}
class ListOption<string v, string a, string t, string text, string more = "">
  : Option<v, a, t, "", "", more> { string isList = "yes"; }
class Dialect { string cppNamespace = name; }
class Op<Dialect d, string n> { Dialect opDialect = d; string opName = n; }
"""
_LET = re.compile(r"[\w\])]\s*\bin\s*(?:\{|def\b)")
_STEPS = 20_000  # for one record: classes and variables can refer to each other without end
_LONGEST = 10_000  # characters of a string, or items of a list


class Instance(NamedTuple):
    fields: Mapping[str, Callable[[], Value]]

    def get(self, name: str) -> Value:
        return self.fields[name]() if name in self.fields else None

    def text(self, name: str) -> str | None:
        return value if isinstance(value := self.get(name), str) else None


Value = str | list["Value"] | Instance | None  # None where it is not known
Scope = Mapping[str, Callable[[], Value]]


class Tables:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = {"": _UPSTREAM, **texts}
        self._heads = cache(lambda path: records.heads(records.without_comments(self._texts[path])))
        self._names = cache(lambda path: {head.name: head for head in reversed(self._heads(path))})
        self._classes = cache(self._by_class)
        self._parse = cache(records.parse)
        self._homes = cache(lambda name: [p for p, text in self._texts.items() if name in text])
        self._has_let = cache(lambda path: _LET.search(self._texts[path]))
        self._left = _STEPS

    def passes(self) -> Iterator[Instance]:
        heirs: dict[str, list[tuple[str, Head]]] = {}
        classes, unread = ["PassBase"], dict(self._texts)
        for name in classes:
            for path in [path for path, text in unread.items() if name in text]:
                del unread[path]
                for head in self._heads(path):
                    for word in set(re.findall(r"[:,]\s*(\w+)", re.split(r"[{;]", head.text, maxsplit=1)[0])):
                        heirs.setdefault(word, []).append((path, head))
            for path, head in heirs.pop(name, ()):
                if head.keyword == "class":
                    classes.append(head.name)
                elif found := self._definition(path, head):
                    yield found

    def spelling(self, name: str) -> Iterator[Instance]:
        """The records that have this string, which are found far sooner than all the passes."""
        text = f'"{name}"'
        homes = (path for path in self._homes("Pass") if text in self._texts[path])
        return self._definitions((p, h) for p in homes for h in self._heads(p) if text in h.text)

    def operations(self, name: str) -> Iterator[Instance]:
        return self._definitions((p, h) for p in self._homes(name) for h in self._classes(p).get(name, ()))

    def _by_class(self, path: str) -> dict[str, list[Head]]:
        """The C++ class of an operation has the record's name, less all up to its first underscore."""
        found: dict[str, list[Head]] = {}
        for head in self._heads(path):
            found.setdefault(head.name.split("_", 1)[-1], []).append(head)
        return found

    def _definitions(self, heads: Iterable[tuple[str, Head]]) -> Iterator[Instance]:
        for path, head in heads:
            if head.keyword == "def" and (found := self._definition(path, head)):
                yield found

    def _definition(self, path: str, head: Head) -> Instance | None:
        self._left = _STEPS
        record = self._parse(head)
        if record and self._has_let(path):  # which may give it other options
            record = record._replace(fields=(*record.fields, ("mayHaveMore", "yes")))
        return record and self._instance(record, (), path)

    def _find(self, name: str, path: str) -> tuple[str, Record] | None:
        for home in ("", path) if any(name in self._names(p) for p in ("", path)) else self._homes(name):
            if (head := self._names(home).get(name)) and (record := self._parse(head)):
                return home, record
        return None

    def _instance(self, record: Record, arguments: Sequence[Callable[[], Value]], path: str) -> Instance:
        fields: dict[str, Callable[[], Value]] = {}
        self._fill(fields, record, arguments, path)
        return Instance(fields)

    def _fill(
        self,
        fields: dict[str, Callable[[], Value]],
        record: Record,
        arguments: Sequence[Callable[[], Value]],
        path: str,
    ) -> None:
        self._left -= 100  # which also bounds the depth
        scope: dict[str, Callable[[], Value]] = {}
        later = partial(partial, self._value, (scope, fields), path)
        for index, (name, default) in enumerate(record.parameters):
            scope[name] = arguments[index] if index < len(arguments) else later(default)
        for parent in record.parents if self._left > 0 else ():
            if found := self._find(parent.name, path):
                self._fill(fields, found[1], [later(given) for given in parent.arguments or ()], found[0])
        fields |= {name: later(expression) for name, expression in record.fields}

    def _value(self, scopes: Sequence[Scope], path: str, expression: Expression) -> Value:
        if isinstance(expression, str) or expression is None:
            return expression
        self._left -= 5
        if self._left < 0:
            return None
        value = partial(self._value, scopes, path)
        try:
            if isinstance(expression, Operator):
                return _apply(expression.name, list(map(value, expression.operands)))
            return self._referred(expression, scopes, path)
        except RecursionError:
            return None

    def _referred(self, reference: Reference, scopes: Sequence[Scope], path: str) -> Value:
        name, arguments = reference
        if arguments is None and (scope := next((scope for scope in scopes if name in scope), None)):
            return scope[name]()
        if (found := self._find(name, path)) is None:
            return None
        given = [partial(self._value, scopes, path, argument) for argument in arguments or ()]
        instance = self._instance(found[1], given, found[0])
        return instance.get("") if "" in instance.fields else instance


def _apply(operator: str, operands: list[Value]) -> Value:
    if operator == "list":
        return operands
    if operator == "." and isinstance(operands[0], Instance):
        return operands[0].get(str(operands[1]))
    if operator not in ("#", "strconcat", "listconcat"):
        return None
    texts = [operand for operand in operands if isinstance(operand, str)]
    if len(texts) == len(operands):
        return "".join(texts) if sum(map(len, texts)) < _LONGEST else None
    if not any(isinstance(operand, list) for operand in operands):
        return None
    items = [item for operand in operands for item in (operand if isinstance(operand, list) else [None])]
    return items if len(items) < _LONGEST else None
