"""The rules' own text as Markdown, for `pipelint rule` and for docs/rules.md."""

from __future__ import annotations

from inspect import cleandoc
from typing import Any

from pipelint.dialect.rule import Example, Rule
from pipelint.judge import all_rules

_PREFACE = """# Rules

<!-- Generated from the rules' own text: pipelint rule all > docs/rules.md -->
<!-- pipelint: ignore-file -->

An **error** is a command that the release refuses or cannot run. A **warning** is one that it takes, but that
does nothing, drops something, or aborts on some inputs. `pipelint rule NAME` prints one section of this page,
and [settings](settings.md) says how to turn a rule on or off.
"""
_LANGUAGES = {"mlir": ("mlir", "//"), "sh": ("sh", "#"), "ll": ("llvm", ";"), "cpp": ("cpp", "//")}


def summary(rule: Rule[Any]) -> str:
    return " ".join(cleandoc(rule.text).split("\n\n")[0].split())


def description(rule: Rule[Any]) -> str:
    return " ".join(rule.text.split())


def page(rule: Rule[Any], heading: str = "#") -> str:
    state = (
        "on by default" if rule.default else f"off by default: turn it on with `--select default,{rule.name}`"
    )
    parts = [f"{heading} {rule.name}", f"{rule.severity.capitalize()}, {state}.", cleandoc(rule.text)]
    return "\n\n".join([*parts, *map(_example, rule.examples)]) + "\n"


def _example(example: Example) -> str:
    release, bad, good, suffix, source = example
    language, comment = _LANGUAGES[suffix]
    when = f"by `migrate --from {source} --to {release}`" if source else f"on LLVM {release}"
    return f"```{language}\n{comment} Reported {when}:\n{bad}\n{comment} Instead:\n{good}\n```"


def listing() -> str:
    rules = _sorted()
    width = max(len(rule.name) for rule in rules)
    return "".join(f"{rule.name:{width}}  {_kind(rule):12}  {summary(rule)}\n" for rule in rules)


def book() -> str:
    rules = _sorted()
    rows = [
        (f"[{rule.name}](#{rule.name})", _kind(rule), summary(rule).replace("|", r"\|")) for rule in rules
    ]
    table = "".join(
        f"| {' | '.join(row)} |\n" for row in [("rule", "severity", "finds"), ("---",) * 3, *rows]
    )
    return "\n".join([_PREFACE, table, *(page(rule, "##") for rule in rules)])


def _sorted() -> list[Rule[Any]]:
    return sorted(all_rules().values(), key=lambda rule: rule.name)


def _kind(rule: Rule[Any]) -> str:
    return rule.severity if rule.default else f"{rule.severity}, off"
