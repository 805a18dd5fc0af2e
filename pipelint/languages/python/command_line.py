"""The defaults that argparse, optparse and absl give to a program's options."""

from __future__ import annotations

import re

from pipelint.flow import ir, operations
from pipelint.model import Span
from pipelint.text import literals
from pipelint.text.views import Document

FORM = "{}#option"
DEFINERS = ("add_argument", "add_option", "DEFINE_string")
HOLDER = re.compile(r"(?i)(?:.*[._])?(?:args|arguments|opts|options|flags|ns|namespace|parse_args\(\))")
"""How programs name what the parser gives."""

_TEXT = r"""(?P<mark>["'])(?P<default>[^"'\\\n]+)(?P=mark)\s*[,)]"""
_OPTION = re.compile(
    r"""\badd_(?:argument|option)\(\s*(?:["']-\w["'],\s*)?["']--(?P<name>[\w-]+)["']"""
    rf"""(?P<between>(?:[^()"']|"[^"\n]*"|'[^'\n]*'){{0,400}}?)\bdefault\s*=\s*{_TEXT}"""
)
_FLAG = re.compile(rf"""\bDEFINE_string\(\s*["'](?P<name>\w+)["'](?P<between>,\s*){_TEXT}""")
_DESTINATION = re.compile(r"""\bdest\s*=\s*["'](\w+)""")
_OF_PASSES = re.compile(r"(?i)pass|pipeline|flag|opt|args")


def defaults(document: Document) -> dict[str, ir.Assign]:
    """By the name of its attribute, each option that may hold passes and is defined once."""
    found: dict[str, list[ir.Assign]] = {}
    if not any(name in document.text for name in DEFINERS):
        return {}
    for match in (*_OPTION.finditer(document.text), *_FLAG.finditer(document.text)):
        destination = _DESTINATION.search(document.text[match.start() : match.end() + 200].partition(")")[0])
        name = destination[1] if destination else match["name"].replace("-", "_")
        if _OF_PASSES.search(name):
            span = Span(*match.span("default"))
            at = document.locate(span)
            text = literals.Literal(document, span, literals.RAW, literals.escaping(match["mark"]))
            value = ir.Apply(operations.defaulting(name, at), [ir.opaque("", at), ir.Literal(text)], at)
            found.setdefault(name, []).append(ir.Assign(ir.Name(FORM.format(name), at), value))
    return {name: settings[0] for name, settings in found.items() if len(settings) == 1}
