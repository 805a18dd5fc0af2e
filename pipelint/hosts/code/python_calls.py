"""The places where Python runs a command or hands a pipeline to a binding."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property

import libcst as cst

from pipelint.hosts import launchers, shell
from pipelint.hosts.code.guards import Regions
from pipelint.hosts.code.joins import Joined, shlex_split, split
from pipelint.hosts.code.literals import refusing
from pipelint.hosts.code.places import Words
from pipelint.hosts.code.python_names import last_name
from pipelint.hosts.code.python_values import PythonReader, keyword, positional
from pipelint.hosts.code.reader import PRINTS
from pipelint.hosts.code.signatures import C_API
from pipelint.hosts.code.templates import LIT, filled
from pipelint.hosts.code.values import Fixed, Item, Items, Text, Value, choices, concatenated
from pipelint.hosts.excerpt import View
from pipelint.model import HOLE, Context, Level, Site, Span, Tool
from pipelint.sites.tools import named_by_variable, recognize

_SUBPROCESS = re.compile(r"subprocess\.(?:run|call|check_call|check_output|Popen)")
_SHELL = re.compile(r"os\.(?:system|popen)|\w+\.get(?:status)?output|.*subprocess_shell")
_EXEC = re.compile(r"os\.(?:(?P<mode>spawn)|exec|posix_spawn)(?P<form>[lv]?)p?e?")
_WRAPPER = re.compile(
    r"(?:^|_)(?:run|exec|execute|call|system|sh|shell|bash|spawn|popen|invoke|launch|check_output|subprocess)"
    r"(?:_|cmd|command|$)|^_?(?:do_?)?(?:cmd|command)$"
)
_COMPILES = re.compile(r"-[So]|--?pass.*|.*\.(?:ll|bc|mlir)", re.DOTALL)
_UNKNOWN_SPLITTER = refusing(
    "'\"\\", "the new text needs quoting, and it is not known whether a shell runs this string"
)


class Runner(Enum):
    """What makes words of a command that is one string."""

    SHELL = auto()
    SHLEX = auto()
    SPLIT = auto()
    UNKNOWN = auto()


def _is_true(node: cst.CSTNode | None) -> bool:
    return node is not None and last_name(node) != "False"


def _in_double_quotes(text: str) -> str:
    """Inside a literal in single quotes, the shell's double quotes need no backslashes."""
    return text if "\\" in text else re.sub(r"'([\w<>(){},;=.-]+)'", r'"\1"', text)


class PythonCalls:
    def __init__(self, document: View, wrappers: tuple[str, ...]) -> None:
        self._reader = PythonReader(document)
        self._wrappers = wrappers
        self._joins: list[cst.Call] = []
        self._runners: dict[str, bool] = {}

    def sites(self) -> list[Site]:
        found = [(node, site) for node in self._reader.tree.nodes for site in self._sites_at(node)]
        found += self._unrun_joins([site for _, site in found])
        # What an `except` tries again in other words is there for other releases, and so is the first try.
        retried = {
            self._reader.tree.parents[above]
            for node, _ in found
            for above in self._reader.ancestors(node)
            if isinstance(above, cst.ExceptHandler)
        }
        sites = []
        for node, (command, place) in found:
            guarded = command.context.guarded or not retried.isdisjoint(self._reader.ancestors(node))
            sites.append(Site(command._replace(context=command.context._replace(guarded=guarded)), place))
        return sites

    def _unrun_joins(self, sites: list[Site]) -> Iterator[tuple[cst.CSTNode, Site]]:
        """`" ".join(["opt", ...])` where the file does not show what runs the string."""
        claimed = Regions(
            site.place.locate(word)
            for site in (sites if self._joins else ())
            for word in range(len(site.command.words))
        )
        for call in self._joins:
            if not claimed.touch(self._extent(call)) and not self._reader.only_prints(call):
                yield from ((call, site) for site in self._compiling(self._run(call, [call])))

    def _sites_at(self, node: cst.CSTNode) -> list[Site]:
        if isinstance(node, cst.Call):
            return self._call(node)
        if isinstance(node, cst.Tuple) and self._is_substitution(node):
            return self._substitution(node, node.elements[1].value)
        if isinstance(node, cst.Return) and isinstance(node.value, cst.List | cst.Name):
            return self._returned(node, node.value)
        return []

    def _call(self, call: cst.Call) -> list[Site]:
        function, arguments = self._reader.qualified(call.func), positional(call)
        name = function.rpartition(".")[2]
        named = keyword(call, "args", "cmd", "command", "argv")
        first = [named] if named else arguments[:1]
        if _SUBPROCESS.fullmatch(function):
            return self._run(
                call, first, Runner.SHELL if _is_true(keyword(call, "shell")) else Runner.UNKNOWN
            )
        if _SHELL.fullmatch(function):
            return self._run(call, first, Runner.SHELL)
        if match := _EXEC.fullmatch(function):
            start = 2 if match["mode"] else 1
            return (
                self._spread(call, start) if match["form"] == "l" else self._run(call, arguments[start:][:1])
            )
        if name == "ToolSubst" and (more := keyword(call, "extra_args")):
            return (
                self._substitution(call, keyword(call, "command") or arguments[:2][-1], more)
                if arguments
                else []
            )
        if name == "create_subprocess_exec":
            return self._spread(call, 0)
        if function.endswith("PassManager.parse"):
            # A downstream project ships the bindings inside its own package, with passes of its own.
            downstream = function.count(".") > 2 and not function.startswith("mlir.")
            text = keyword(call, "pipeline") or next(iter(arguments), None)
            return self._pipeline(call, text, Tool.MLIR_PIPELINE, extensible=downstream)
        if name in C_API and len(arguments) in C_API[name].arities:
            return self._pipeline(call, arguments[C_API[name].position], C_API[name].tool, C_API[name].level)
        if name in ("run_passes", "RunPasses") and self._binds_llvm and name not in self._functions:
            text = keyword(call, "passes", "pipeline")
            for candidate in [text] if text else arguments[:2]:
                if found := self._pipeline(call, candidate, Tool.PIPELINE):
                    return found
            return []
        if PRINTS.search(name) or re.search(r"assert|mock|extend|substitutions", function):
            return []
        if _WRAPPER.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()) or self._runs_parameter(name):
            found = self._run(call, [named] if named else arguments[:3], self._runner(call, name))
            return found or (self._spread(call, 0) if len(arguments) > 1 else [])
        lists = [argument.value for argument in call.args if isinstance(argument.value, cst.List)]
        if lists and name == "join" and function != "shlex.join":
            self._joins.append(call)
            return []
        return self._compiling(self._run(call, lists))

    def _compiling(self, sites: list[Site]) -> list[Site]:
        return [site for site in sites if any(map(_COMPILES.fullmatch, site.command.words))]

    @cached_property
    def _binds_llvm(self) -> bool:
        """MLIR's projects, among others, have a `run_passes` of their own."""
        source = self._reader.document.text.lower()
        return "passbuilder" in source.replace("_", "") or ("llvm" in source and "mlir" not in source)

    @cached_property
    def _functions(self) -> dict[str, cst.FunctionDef]:
        return {
            node.name.value: node for node in self._reader.tree.nodes if isinstance(node, cst.FunctionDef)
        }

    def _runs_parameter(self, name: str) -> bool:
        """Whether the file defines a function of this name that starts its first argument as a process."""
        if name not in self._runners:
            function = self._functions.get(name)
            names = [found.name.value for found in function.params.params] if function else []
            first = next((name for name in names if name not in ("self", "cls")), None)
            starts = (
                rf"\b(?:run|call|check_call|check_output|[pP]open|system)\(\s*(?:shlex\.split\()?{first}\b"
            )
            self._runners[name] = bool(
                function and first and re.search(starts, self._reader.source(function.body))
            )
        return self._runners[name]

    def _runner(self, call: cst.Call, name: str) -> Runner:
        """What a project's own function does with a string, where its definition shows it."""
        if _is_true(keyword(call, "shell")):
            return Runner.SHELL
        body = self._reader.source(self._functions[name].body) if name in self._functions else ""
        signs = {
            Runner.SHELL: r"shell ?= ?True|\bsystem\(|os\.popen\(|get(?:status)?output\(",
            Runner.SHLEX: r"shlex\.split\(",
            Runner.SPLIT: r"""\b(?:c\w*|args?|line|s)\.split\((?:["'] ["'])?\)""",
        }
        shown = [runner for runner, sign in signs.items() if re.search(sign, body)]
        return shown[0] if len(shown) == 1 else Runner.UNKNOWN

    def _context(self, call: cst.CSTNode) -> Context:
        blocks = [above for above in self._reader.ancestors(call) if isinstance(above, cst.With)]
        expected = (self._reader.source(item) for block in blocks for item in block.items)
        return Context(
            guarded=self._reader.reading.guarded,
            expects_failure=any(re.match(r"[\w.]*[rR]aises", item) for item in expected),
            piped=isinstance(call, cst.Call) and keyword(call, "stdin", "input") is not None,
        )

    def _extent(self, node: cst.CSTNode) -> Span:
        return self._reader.document.locate(self._reader.span(node))

    def _pipeline(
        self,
        call: cst.Call,
        argument: cst.CSTNode | None,
        tool: Tool,
        level: Level | None = None,
        extensible: bool = False,
    ) -> list[Site]:
        if argument is None:
            return []
        reading = self._reader.begin(call)
        texts = [text for text in choices(self._reader.read(argument)) if isinstance(text, Text)]
        context = self._context(call)._replace(level=level, extensible=extensible, piped=False)
        places = [Words([Item(text)], self._extent(call)) for text in texts if text.text.strip(HOLE)]
        return [
            site
            for place in places
            for site in self._reader.ledger.enter(reading, [place.site(tool, context)])
        ]

    def _run(
        self, call: cst.Call, candidates: Sequence[cst.CSTNode], runner: Runner = Runner.UNKNOWN
    ) -> list[Site]:
        """The sites in the first of these arguments that holds any."""
        for argument in candidates:
            self._reader.begin(call)
            if found := self._entered(call, self._reader.read(argument), runner):
                return found
        return []

    def _spread(self, call: cst.Call, start: int) -> list[Site]:
        """A command whose words are the call's own arguments, or `run("opt", [...])`."""
        reader = self._reader
        reader.begin(call)
        arguments, row = positional(call)[start:], reader.display(call.args)
        if len(arguments) == 2 and isinstance(arguments[1], cst.List):
            words = Items([Item(reader.text(arguments[0])), *reader.items(arguments[1])])
        else:
            words = reader.listed(arguments, row, start)
        return self._entered(call, words, Runner.UNKNOWN)

    def _returned(self, statement: cst.Return, value: cst.BaseExpression) -> list[Site]:
        """A command that is built here and run elsewhere, perhaps with more flags."""
        reader = self._reader
        reader.begin(statement)
        words = reader.read(value)
        if not isinstance(words, Items) or not any(
            _COMPILES.fullmatch(item.value.text) for item in words.items
        ):
            return []
        start = reader.span(statement).start
        rest = Fixed(HOLE, reader.document, Span(start, start + len("return")))
        reader.reading.runs.add(rest.locate(rest.whole))
        return self._entered(statement, Items([*words.items, Item(rest)]), Runner.UNKNOWN)

    def _entered(self, call: cst.CSTNode, value: Value, runner: Runner) -> list[Site]:
        reader = self._reader
        found = (self._commands(call, choice, runner) for choice in choices(value))
        return [site for sites in found for site in reader.ledger.enter(reader.reading, sites)]

    def _commands(self, call: cst.CSTNode, value: Text | Items, runner: Runner) -> list[Site]:
        if isinstance(value, Items):
            if runner is Runner.SHELL and len(value.items) == 1:
                return self._commands(call, value.items[0].value, runner)
            return self._listed(call, value.items)
        if runner in (Runner.SHLEX, Runner.SPLIT):
            words = shlex_split(value) if runner is Runner.SHLEX else split(value)
            return self._listed(call, words.items) if words else []
        if runner is Runner.UNKNOWN and not re.search(r"[|']|&&|\s[<>]|2>", value.text):
            value = Text([value.piece()._replace(quote=_UNKNOWN_SPLITTER)])
        return self._script(value, self._context(call))

    def _script(self, script: Text, context: Context) -> list[Site]:
        self._reader.reading.mixed |= re.search(r"[|&\n]|; ", script.text.strip()) is not None
        start = script.locate(Span(0, 1)).start
        if self._reader.document.text[start - 1 : start] == "'" and not re.search("['\"]", script.text):
            script = Text([script.piece()._replace(quote=_in_double_quotes)])
        return shell.sites(script, self._wrappers, context) if " " in script.text else []

    def _listed(self, call: cst.CSTNode, items: Sequence[Item]) -> list[Site]:
        items = items[launchers.launched([item.value.text for item in items])]
        words = [item.value.text for item in items]
        if len(words) < 2 or words[0] in launchers.ONLY_MENTION:
            return []
        if (script := launchers.script_word(words)) is not None:
            return self._script(items[script].value, self._context(call))
        first = items[0].value
        variable = first.name_at(len(first.text) - 1) if first.text.rpartition("/")[2] == HOLE else None
        found = named_by_variable(variable or "") or recognize(words, self._wrappers)
        if found is None:
            return []
        context = self._context(call)._replace(release=found.release)
        return [Words(items, self._extent(call)).site(found.tool, context)]

    def _is_substitution(self, pair: cst.Tuple) -> bool:
        """`config.substitutions.append(("%name", "text"))`, or the same among several."""
        if len(pair.elements) != 2:
            return False
        for above in self._reader.ancestors(pair)[:4]:
            if isinstance(above, cst.Call) and isinstance(above.func, cst.Attribute):
                return last_name(above.func.value) == "substitutions"
            if isinstance(above, cst.AugAssign):
                return last_name(above.target) == "substitutions"
        return False

    def _substitution(
        self, node: cst.CSTNode, command: cst.CSTNode, more: cst.CSTNode | None = None
    ) -> list[Site]:
        reader = self._reader
        reading = reader.begin(node)
        end = reader.span(more or command).end
        space, rest = (Fixed(text, reader.document, Span(end, end)) for text in (" ", HOLE))
        text = Joined(space, [Item(reader.text(command)), *(reader.items(more) if more else ())])
        # Each RUN line goes on from where the substitution ends, with flags as well as an input.
        script = concatenated([filled(text, LIT, lambda key: None), space, rest])
        sites = self._script(script, self._context(node)._replace(test=True))
        return reader.ledger.enter(
            reading, [*sites[:-1], *(shell.amended(s, piped=True) for s in sites[-1:])]
        )
