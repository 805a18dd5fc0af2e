"""Makefiles: variables, conditionals, includes and recipes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import cache, partial
from itertools import count

from pipelint.flow import conditions, ir, operations
from pipelint.flow.ir import Apply, Body, Expr, Literal, Name, Operation, Stmt, Where
from pipelint.flow.values import Value
from pipelint.languages import shell
from pipelint.languages.expansions import Reader
from pipelint.languages.make.references import FORM, References, exported, variable
from pipelint.languages.make.rules import Rule, Rules, Specific
from pipelint.languages.statements import require_shallow, used
from pipelint.model import Span, Unknown
from pipelint.text.lines import decoded, joined, physical, stacked
from pipelint.text.literals import forbidding
from pipelint.text.views import Excerpt, Piece, View

_MOST_EARLIER = 50

_numbers = count()  # Text under `$(eval ...)` is read many times, so its place makes no unique name.

_LINE = re.compile(r"(?:[^\\\n]+|\\\r?\n|\\.?)*")
_BEFORE_COMMENT = re.compile(r"(?:[^\\#]+|\\.?)*", re.DOTALL)
_CONDITIONAL = re.compile(r"[\s\ufeff]*(?:(else)(?![\w-])\s*)?(ifn?eq|ifn?def|endif)?(?![\w-])\s*")
_MODIFIERS = r"[\s\ufeff]*(?P<modifiers>(?:(?:export|override|private)[ \t]+)*)"
_DEFINE = re.compile(rf"{_MODIFIERS}define[ \t]+(?P<name>[^\s=:+?]+)")
_UNDEFINE = re.compile(rf"{_MODIFIERS}undefine[ \t]+(?P<name>[^\s=:+?]+)$")
_ASSIGNMENT = re.compile(
    rf"{_MODIFIERS}(?P<name>[^\s:=#+?!\ufeff]+)[ \t]*(?P<operator>:{{0,3}}=|[+?!]=)(?:[ \t]|\\\r?\n)*"
)
_DIRECTIVE = re.compile(r"[\s\ufeff]*(-?s?include|export)[ \t]+")
_DEPENDENCIES = re.compile(r"(?i)\.d\b|dep|d_?files")
_LATE_ASSIGNMENT = re.compile(r"\$[({]eval +(?P<target>[^\s:=]+ *: +)?(?P<name>[\w-]+) *[:+]?=")
_RULE = re.compile(r"((?:[^:$]|\$[({][^)}]*[)}]|\$)*)::?(?!=)")
_MARKS = re.compile(r"(?:\A|(?<=\n)(?<!\\\n)(?<!\\\r\n))[ \t]*[@+-][ \t@+-]*")
# An empty variable is there to be set on the command line, unless it starts a list or spells a blank.
_MEANT_EMPTY = re.compile(r"(?<![\w.-])([\w.-]+)[ \t]*\+=|\$[({](\w+)[)}] +(?:\$[({]\2[)}]|#)")
# The blank that `+=` adds is spelled nowhere, so it can only go with the word after it.
_ONLY_REMOVED = forbidding("(?s).", "it is put together with `+=`")
_ONE_SHELL = re.compile(r"^\ufeff?\.ONESHELL[ \t]*:", re.MULTILINE)


def lower(view: View, names: Collection[str] = ()) -> Body:
    return _Makefile(view).lower()


def _recipe(script: View, names: Collection[str]) -> Body:
    """A `define` of several lines has an `@` on each."""
    return shell.lower(Excerpt(decoded(script, Span(0, len(script.text)), _MARKS, lambda _: "")))


def _appended(old: Value, new: Value) -> Value:
    before, added = operations.flattened(old), operations.flattened(new)
    if not before.text:
        return added
    return Excerpt([before.piece(), Piece(" ", added, Span(0, 0), _ONLY_REMOVED), added.piece()])


class _Makefile(Reader):
    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.text = view.text
        self._meant_empty = {start or blank for start, blank in _MEANT_EMPTY.findall(view.text)}
        self._one_shell = bool(_ONE_SHELL.search(view.text))
        self._rules = Rules()
        self._guards: list[Name] = []  # each says whether Make has read one target-specific assignment
        self._earlier: dict[str, list[Stmt]] = {}  # these assignments, by their targets
        # Each open conditional: its arms so far, and the body that it is in.
        self._open: list[tuple[list[tuple[Expr, list[Stmt]]], list[Stmt]]] = []
        self._body: list[Stmt] = []

    def _lines(self) -> Iterator[Span]:
        position = 0
        while position < len(self.text) and (line := _LINE.match(self.text, position)):
            yield Span(line.start(), line.start() + len(line[0].removesuffix("\r")))
            position = line.end() + 1

    def lower(self) -> Body:
        text, lines = self.text, self._lines()
        rule: Rule | None = None
        prefix, script = "\t", None
        for start, end in lines:
            if rule and text.startswith(prefix, start, end):
                script = Span(script.start if script else start + 1, end)
                if self._one_shell:
                    continue
            if rule and script:
                self._add_recipe(script, rule)
                script, done = None, not self._one_shell
                if done:
                    continue
            code = _BEFORE_COMMENT.match(text, start, end)
            if not code or not code[0].lstrip("\ufeff").strip():
                continue
            # The blanks at the end of a value are a part of it, also in front of a comment.
            line, value_end = Span(start, start + len(code[0].rstrip())), code.end()
            if match := _DEFINE.match(text, *line):
                self._define(match, lines)
                rule = None
            elif match := _UNDEFINE.match(text, *line):
                self._undefine(match)
                rule = None
            elif match := _ASSIGNMENT.match(text, start, value_end):
                if match["name"] == ".RECIPEPREFIX":
                    prefix = text[match.end() : line.end][:1] or "\t"
                self._body += self._assignment(match, value_end, Where.OUTERMOST)
                self._hide(match)
                rule = None
            elif (match := _CONDITIONAL.match(text, *line)) and (match[1] or match[2]):
                self._conditional(match, line.end)
            elif match := _DIRECTIVE.match(text, *line):
                self._directive(match[1], Span(match.end(), line.end))
            elif not text.startswith(("$(eval", "$(foreach", "$(if", "$(error", "$(info"), start) and (
                match := _RULE.match(text, *line)
            ):
                rule = self._rule(match, value_end)
            else:
                self._body.append(ir.Do(self._value(line)))
        if rule and script:
            self._add_recipe(script, rule)
        while self._open:
            self._close()
        whole = self.at(Span(0, len(text)))
        for match in _LATE_ASSIGNMENT.finditer(text):
            at, name = self.at(Span(*match.span())), match["name"]
            if match["target"] or text.startswith("\t", text.rfind("\n", 0, match.start()) + 1):
                reason = f"`$(eval ...)` sets `{name}` for some recipes"
                self._body.append(ir.ExternalWrite(reason, at, names=FORM.format(name)))
        for name in self._rules.exported:
            self._body += exported(name, whole, Where.OUTERMOST)
        unread = [ir.Assign(guard, ir.FALSE, Where.OUTERMOST) for guard in self._guards]
        return [ir.Consult(Rules, lambda rules: rules.include(self._rules)), *unread, *self._body]

    def _references(self, span: Span) -> References:
        lines = physical(self.text, span)
        lines[:-1] = [Span(start, end - 1) for start, end in lines[:-1]]
        return References(joined(self.view, lines, lambda text: text.replace("#", "\\#"), glue=" "), lower)

    def _value(self, span: Span) -> Expr:
        return self._references(span).whole()

    def _late(self, value: Expr, span: Span) -> Expr:
        return value if isinstance(value, Literal) else ir.Late(value, self.source(span))

    def _define(self, match: re.Match[str], lines: Iterator[Span]) -> None:
        body, depth = [], 1
        for start, end in lines:
            first = self.text[start:end].split()[:1]
            depth += (first == ["define"]) - (first == ["endef"])
            if not depth:
                break
            body.append(Span(start, end))
        span = Span(body[0].start, body[-1].end) if body else Span(match.end(), match.end())
        value = References(stacked(self.view, physical(self.text, span)), lower, in_recipe=True).whole()
        self._body.append(ir.Assign(self._target(match), self._late(value, span), Where.OUTERMOST))
        self._rules.definitions.setdefault(match["name"], []).append(self.source(span))
        self._hide(match)

    def _undefine(self, match: re.Match[str]) -> None:
        if "override" in match["modifiers"]:
            self._body.append(ir.Assign(self._locks(match)[0], ir.FALSE, Where.OUTERMOST))
        self._body.append(ir.Assign(self._target(match), Literal(operations.EMPTY), Where.OUTERMOST))

    def _target(self, match: re.Match[str]) -> Name | ir.Computed:
        span = Span(*match.span("name"))
        at = self.at(span)
        return (
            ir.Computed(self._value(span), at, FORM) if "$" in match["name"] else variable(match["name"], at)
        )

    def _assignment(self, match: re.Match[str], end: int, where: Where) -> Body:
        self._rules.definitions.setdefault(match["name"], []).append(self.text[match.end() : end])
        body = self._plain_assignment(match, end, where)
        # Make ignores a `+=` that adds nothing, and its `override` with it.
        is_idle = match["operator"] == "+=" and match.end() >= end
        return body if is_idle else self._overriding(match, body, where)

    def _overriding(self, match: re.Match[str], body: Body, where: Where) -> Body:
        if "override" not in match["modifiers"]:
            return body
        locks = self._locks(match)
        return [
            ir.Assign(locks[0], ir.FALSE, where),
            *body,
            *(ir.Assign(lock, ir.TRUE, where) for lock in locks),
        ]

    def _locks(self, match: re.Match[str]) -> tuple[Name, Name]:
        """Whether assignments are ignored, and whether `override` is the cause, and not the command line."""
        name, at = FORM.format(match["name"]), self._target(match).span
        return Name(name + ir.LOCK, at, ir.FALSE), Name(f"{name}#override", at, ir.FALSE)

    def _plain_assignment(self, match: re.Match[str], end: int, where: Where) -> Body:
        span, operator, target = Span(min(match.end(), end), end), match["operator"], self._target(match)
        value = self._value(span)
        if "export" in match["modifiers"] and where is Where.OUTERMOST:
            self._rules.exported.append(match["name"])
        if operator == "+=":
            return [ir.Append(target, Operation(_appended), [self._late(value, span)], where)]
        if operator == "!=":
            value = ir.Block([ir.Interpret(value, shell.lower, target.span, isolated=False)])
        elif operator == "?=":
            defaulting = operations.defaulting(match["name"], target.span)
            value = Apply(defaulting, [target, self._late(value, span)], target.span)
        elif span.start == span.end and not match["modifiers"] and match["name"] not in self._meant_empty:
            reason = f"`{match['name']}` is left empty, to be set outside"
            outside = operations.externally_written(
                Unknown(reason, target.span, (match["name"],), cause="override")
            )
            return [ir.Assign(target, Apply(outside, [value], target.span), where)]
        return [ir.Assign(target, self._late(value, span) if operator == "=" else value, where)]

    def _directive(self, keyword: str, span: Span) -> None:
        at = self.at(span)
        if keyword == "export":
            self._rules.exported += self.source(span).split()
        else:
            names = Apply(operations.SPLIT, [self._value(span)], at)
            optional, may_set = keyword != "include", not _DEPENDENCIES.search(self.text, *span)
            self._body.append(ir.Include(names, at, "make", optional=optional, writes_if_missing=may_set))

    def _conditional(self, match: re.Match[str], end: int) -> None:
        if match[2] == "endif":
            return self._close() if self._open else None
        test = self._test(match[2], Span(min(match.end(), end), end)) if match[2] else ir.TRUE
        if not match[1] or not self._open:
            self._open.append(([], self._body))
        require_shallow(len(self._open), "its conditionals are")
        self._body = []
        self._open[-1][0].append((test, self._body))
        return None

    def _close(self) -> None:
        arms, self._body = self._open.pop()
        self._body += ir.cascade(arms, ())

    def _test(self, keyword: str, span: Span) -> Expr:
        references, at = self._references(span), self.at(span)
        test: Expr
        if keyword.endswith("def"):
            test = Apply(conditions.TRUTH, [references.named(Span(0, len(references.view.text)))], at)
        else:
            test = Apply(conditions.comparison("=="), references.operands(), at)
        return ir.negated(test) if keyword.startswith("ifn") else test

    def _rule(self, match: re.Match[str], end: int) -> Rule | None:
        if assignment := _ASSIGNMENT.match(self.text, match.end(), end):
            self._specific(match[1].strip(), assignment, end)
            return None
        semicolon = self.text.find(";", match.end(), end)
        head = Span(match.start(), end if semicolon < 0 else semicolon)
        rule = Rule(match[1], self.text[match.end() : head.end], self.at(head))
        self._rules.rules.append(rule)
        if self.text.find("$", *head) >= 0:
            self._body.append(used(rule.span, [self._value(head)]))
        if semicolon >= 0:
            self._add_recipe(Span(semicolon + 1, end), rule)
        return rule

    def _specific(self, targets: str, match: re.Match[str], end: int) -> None:
        target, body = self._target(match), self._assignment(match, end, Where.OWN)
        earlier = self._earlier.setdefault(targets, [])
        if match["operator"] in ("=", "+=", "?="):
            # A built-in rule may use it, so its link options are looked at even if no recipe here does.
            self._body.append(ir.Do(ir.Block(body, ir.TRUE, isolated=True)))
        else:
            # Make works out the value where it reads the line, with what the same targets have so far.
            kept = Name(f"#value{next(_numbers)}", target.span)
            value = ir.Block([*earlier[-_MOST_EARLIER:], *body], target, isolated=True)
            self._body.append(ir.Assign(kept, value, Where.OUTERMOST))
            body = self._overriding(match, [ir.Assign(target, kept)], Where.OWN)
        earlier += body
        if "override" not in match["modifiers"]:
            body = [ir.If(ir.Choice(*self._locks(match), ir.TRUE), body)]
        is_private, exports = (word in match["modifiers"] for word in ("private", "export"))
        self._declare(Specific(targets, match["name"], body, is_private, match["operator"] == "+=", exports))

    def _hide(self, match: re.Match[str]) -> None:
        """No recipe sees a global variable that is `private`."""
        if "private" in match["modifiers"]:
            hidden = ir.Assign(self._target(match), Literal(operations.EMPTY))
            self._declare(Specific("", match["name"], [hidden]))

    def _declare(self, specific: Specific) -> None:
        self._guards.append(guard := Name(f"#read{next(_numbers)}", Span(0, 0)))
        guarded = specific._replace(body=[ir.If(guard, specific.body)])
        self._body.append(ir.Assign(guard, ir.TRUE, Where.OUTERMOST))
        self._body.append(ir.Consult(Rules, lambda rules: rules.add(guarded)))

    def _add_recipe(self, span: Span, rule: Rule) -> None:
        at, source = self.at(span), self.source(span)
        run = cache(partial(self._recipe, span, at))
        body = [ir.Consult(Rules, lambda rules: rules.recipe(rule, source, run()))]
        self._rules.with_recipe.add(rule)
        self._body.append(ir.Do(ir.Function("recipe", (), lambda: body, at, source, always=True)))

    def _recipe(self, span: Span, at: Span) -> Stmt:
        lines = physical(self.text, span)
        # Make leaves a recipe's continuations to the shell, and takes one tab from the next line.
        lines[1:] = [Span(a + self.text.startswith("\t", a, b), b) for a, b in lines[1:]]
        script = References(stacked(self.view, lines), lower, in_recipe=True).whole()
        return ir.Interpret(script, _recipe, at, is_process=True)
