"""Scripts in CI files: `run:`, `script:` and their kin."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import partial

from tree_sitter import Node

from pipelint.flow import ir, operations
from pipelint.flow.ir import Body, Expr, Name, Stmt
from pipelint.languages import expansions, shell, tests_in_text
from pipelint.languages.statements import guarded, require_shallow, started, used
from pipelint.languages.yaml import matrices, processes, windows
from pipelint.languages.yaml.tree import Entries, Tree, is_scalar, pair_of
from pipelint.model import HOLE, PipelintError, Span
from pipelint.text.searching import lines_with
from pipelint.text.views import Excerpt, Piece, View, outline

_SCRIPT_KEY = re.compile(
    r"run|(?:\w+[_-]|inline)?(?:script|commands?)|cmds?|bash|sh|shell|entry|(?:before_)?install"
    r"|(?:before|after)_(?:success|failure|deploy)|override-build|ansible\.builtin\.(?:shell|command)",
    re.IGNORECASE,
)
_VARIABLE_KEYS = ("env", "environment", "variables")
_CONDITION_KEYS = ("if", "rules", "condition", "when", "only_if")
_PLAINLY_A_COMMAND = re.compile(r"(?<![\w-])(?:mlir-)?opt(?:-[0-9.]+)? +--?[a-zO]")
_EXPRESSION = re.compile(
    r"\$\{\{ *(?:env\.(?P<variable>\w+)|(?P<matrix>matrix\.[\w-]+)) *\}\}"
    rf"|{processes.EXPRESSION}"
)
_IN_VARIABLE = re.compile(rf"{_EXPRESSION.pattern}|\$\$|\$(?:(?P<bare>\w+)|[{{(](?P<enclosed>\w+)[)}}])")
_MENTION = re.compile(r"(?:\benv\.|\$\{?|\b(?=matrix\.))((?:matrix\.[\w-]*)?\w+)")
_ONE_SHELL = ("before_install", "install", "before_script", "script")  # in GitLab and Travis, in this order
_SETS_FOR_LATER = r"GITHUB_ENV|BASH_ENV|task\.setvariable"
_SET_NAME = re.compile(r"""(?:echo|printf) ["']?(?:export )?(\w+)(?:=|<<)|variable=(\w+)""")


def _expanded(text: Excerpt, special: re.Pattern[str] = _EXPRESSION) -> Expr:
    """What else the CI service fills in is unknown."""

    def meaning(match: re.Match[str]) -> tuple[int, str | Expr]:
        name, at = match.lastgroup and match[match.lastgroup], outline(text, Span(*match.span()))
        if match["matrix"] and text.text.endswith("opt-", 0, match.start()):
            return match.end(), Name(match["matrix"] + matrices.AS_RELEASE, at, Name(match["matrix"], at))
        if name:
            return match.end(), Name(name, at)
        uses = [Name(found, at) for found in _MENTION.findall(match[0])]
        return match.end(), ir.opaque("the CI service fills it in", at, uses) if uses else HOLE

    return expansions.expanded(text, text.whole, special, meaning)


def _in_test(name: str, span: Span) -> Expr:
    """Only a matrix is taken at its word. A variable may have another value for one run."""
    unknown = tests_in_text.flag(name, span)
    if name.startswith("matrix."):
        return Name(name, span, unknown)
    return ir.Block([used(span, [Name(name.removeprefix("env."), span)])], unknown)


class _Reader:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def lower(
        self, node: Node, depth: int = 0, outer: str = processes.UNSAID, is_template: bool = False
    ) -> list[Stmt]:
        """The variables of a mapping hold for all that is in it. Other files' jobs may extend a template."""
        require_shallow(depth, "the YAML is")
        tree = self.tree
        if is_scalar(node):
            uses = [Name(name, tree.at(node)) for name in _MENTION.findall(tree.written(node))]
            return [used(tree.at(node), uses)] if uses else []
        settings, entries = self._extended(node, depth)
        body: list[Stmt] = []
        for item in tree.items(node):
            body += [*self.lower(item, depth + 1, outer), *self._set_for_later(item)]
        settings = [*self._not_inherited(entries, node), *settings]
        own_shell, words = processes.shell_of(tree, entries, outer), processes.words_of(tree, entries)
        if words:
            parts = sorted(tree.at(value) for key, value in entries if key in processes.WORD_KEYS)
            body.append(started(words, Span(parts[0].start, parts[-1].end)))
        tests: list[Expr] = []
        has_matrix = False
        # GitLab's templates come last, when it is known which of them a job of this file uses.
        for key, value in sorted(entries, key=lambda entry: entry[0].startswith(".")):
            if key == "strategy":
                assigned, kept = matrices.of_github(tree, value)
                settings, tests, has_matrix = [*assigned, *settings], [*tests, *kept], bool(assigned)
            elif key == "parallel" and (chosen := matrices.of_gitlab(tree, value)):
                settings, has_matrix = [*settings, *chosen], True
            elif key in _CONDITION_KEYS:
                tests.append(self._test(value))
                settings += self._of_rules(value)
            elif words and key in processes.WORD_KEYS:
                body += self.lower(value, depth + 1)
            elif _SCRIPT_KEY.fullmatch(key) and (lines := tree.scalars(value)):
                body += self._run(self._with_earlier(key, lines, entries), key, own_shell, node)
            elif not (key.startswith(".") and depth == 1):
                # What an action is given is not run by the job's shell.
                body += self.lower(value, depth + 1, processes.UNSAID if key == "with" else own_shell)
            elif value.id not in tree.used:
                body += self.lower(value, depth + 1, own_shell, is_template=True)
        settings += [ir.ExternalWrite("a job that extends this one may set it", tree.at(node))] * is_template
        body = [*guarded(tests, body)] if body else []
        # In a loop, a test of a known value is obeyed, and not taken for a user's switch.
        body = [operations.once(body, tree.at(node))] if has_matrix else body
        return [ir.Do(ir.Block([*settings, *body], ir.TRUE, isolated=True))] if settings else body

    def _run(self, lines: list[Node], key: str, named: str, step: Node) -> Body:
        if not lines:
            return []
        script = self._script(lines)
        reader = processes.reader_of(named, key, script.text)
        if reader == processes.OTHER:
            return [use for line in lines for use in self.lower(line)]
        if reader != processes.POSIX:
            return [ir.Interpret(_expanded(script), partial(windows.lower, reader), self.tree.at(step))]
        return [ir.Interpret(_expanded(script), shell.lower, self.tree.at(step), is_process=True)]

    def _not_inherited(self, entries: Entries, job: Node) -> Body:
        at = self.tree.at(job)
        return [
            ir.Assign(Name(name, at), ir.opaque(f"the job does not inherit `{name}`", at))
            for name in (self.tree.global_variables if "inherit" in dict(entries) else ())
            if not self.tree.inherits(entries, "variables", name)
        ]

    def _extended(self, node: Node, depth: int) -> tuple[list[Stmt], Entries]:
        """The assignments of a mapping and its other entries, after those of the jobs that it extends."""
        require_shallow(depth, "the YAML is")
        own = self.tree.entries(node)
        settings: list[Stmt] = []
        inherited: Entries = []
        for parent in self.tree.parents(own):
            unseen = [ir.ExternalWrite("it extends a job of another file", self.tree.at(node))]
            assigned, entries = self._extended(parent, depth + 1) if parent else (unseen, [])
            settings, inherited = [*settings, *assigned], [*inherited, *entries]
        for key, value in own:
            settings += self._variables(value, key == "variables") if key in _VARIABLE_KEYS else ()
        if workflow := dict(own).get("workflow"):
            settings += self._of_rules(dict(self.tree.entries(workflow)).get("rules"))
        others = [(key, value) for key, value in own if key not in _VARIABLE_KEYS]
        return settings, list(dict([*inherited, *others]).items()) if inherited else others

    def _variables(self, node: Node, nests: bool) -> list[Stmt]:
        """Where they nest, as in GitLab and Azure, one may read another that a job sets later."""
        tree, body = self.tree, list[Stmt]()
        for name, given in tree.entries(node):
            long_form = dict(tree.entries(given))
            if is_scalar(value := long_form.get("value", given)):
                target = Name(name, tree.at(pair_of(given)))
                text = _expanded(tree.value(value), _IN_VARIABLE if nests else _EXPRESSION)
                is_late = nests and not isinstance(text, ir.Literal)
                body.append(ir.Assign(target, ir.Late(text, tree.written(value)) if is_late else text))
                if "options" in long_form:  # the value has to stay one of them
                    reason = "the user may choose another of its options"
                    body += [used(target.span, [target]), ir.ExternalWrite(reason, target.span, names=name)]
                body.append(ir.Export(name, beyond_project=False))
        return body

    def _with_earlier(self, key: str, lines: list[Node], entries: Entries) -> list[Node]:
        """The lines of a script after those that its shell has run before. Empty if a later one has them."""
        own = dict(entries)
        if key not in _ONE_SHELL or "script" not in own or not self.tree.scalars(own["script"]):
            return lines
        if key != "script":
            return []
        takes_default = "before_script" not in own and self.tree.inherits(entries, "default", "before_script")
        if takes_default and (default := self.tree.by_default("before_script")):
            own["before_script"] = default
        return [line for name in _ONE_SHELL if name in own for line in self.tree.scalars(own[name])]

    def _of_rules(self, rules: Node | None) -> Body:
        """Each of GitLab's rules may come with variables."""
        arms = [
            (self._test(dict(entries).get("if", rule)), self._variables(value, nests=True))
            for rule in self.tree.items(rules)
            for entries in [self.tree.entries(rule)]
            for key, value in entries
            if key == "variables"
        ]
        return ir.cascade(arms, ())

    def _set_for_later(self, step: Node) -> Body:
        """A step can set variables for those after it."""
        written = self.tree.written(step) if step.parent and step.parent.type != "document" else ""
        matches = [_SET_NAME.search(line) for line in lines_with(_SETS_FOR_LATER, written)]
        names = dict.fromkeys(match[1] or match[2] if match else HOLE for match in matches)
        return [
            ir.ExternalWrite("an earlier step may set it", self.tree.at(step), names=name) for name in names
        ]

    def _test(self, node: Node) -> Expr:
        tree = self.tree
        nested = (value for item in tree.items(node) for key, value in tree.entries(item) if key == "if")
        text = tree.value(node if is_scalar(node) else next(filter(is_scalar, nested), None) or node)
        inside = re.fullmatch(r"\s*\$\{\{(.*)\}\}\s*", text.text, re.DOTALL)
        return tests_in_text.lower(text, Span(*inside.span(1)) if inside else text.whole, _in_test)

    def _script(self, nodes: list[Node]) -> Excerpt:
        """The items of a list run in one shell."""
        pieces = []
        for value in map(self.tree.value, nodes):
            pieces += [value.piece(), Piece("\n", value, Span(len(value.text), len(value.text)), None)]
        return Excerpt(pieces)


def lower(view: View, names: Collection[str] = ()) -> Body:
    tree = Tree(view)
    if tree.root.has_error and _PLAINLY_A_COMMAND.search(view.text):
        raise PipelintError("it does not parse as YAML, so its commands are not checked")
    return [] if tree.root.has_error else _Reader(tree).lower(tree.root)
