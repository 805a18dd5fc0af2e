"""The function that converts a command's legacy flags as a script runs: its code, and its table read back.

The table gives each flag a new flag, a pipeline, or nothing. To the evaluator, the function is a launcher.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from pipelint.model import Edit, Span, Unwritable
from pipelint.text.statements import Page

NAME = "join_legacy_passes"
READS_SCRIPT = re.compile(r"eval\b|.*\s-\w*c\s|.*<<")
"""A command that has a shell read its words, or its input, as a script."""
CALL = re.compile(r"[\w.]+\(")

_DEFINITION = re.compile(rf"(?ms)^(?:def )?{NAME}\(.*?^(?:\}}|[ \t]+return words\b)")
_ENTRY = re.compile(r"""(?m)^\s*"?(-[\w.-]+)(?:": |\) opt_new=)["']([^"'\n]*)""")
_PLAIN = re.compile(r"[\w.,:;=<>()-]*")
_NO_COMMANDS = ("keyword_argument", "list_splat", "dictionary_splat")
_SHELL_HEAD = re.compile(r"\ufeff?(?:#.*\n)*(?:\r?\n)?")
_ASSIGNMENTS = re.compile(r"""(?:\w+=(?:"[^"]*"|'[^']*'|[^\s"'])*\s+)*""")

_SHELL = """\
# Runs a command of opt, with its legacy pass flags joined into one -passes.
{name}() {{
\topt_passes= opt_seen=
\tfor opt_word do
\t\tshift
\t\topt_flag=${{opt_word%%=*}}
\t\tcase ${{opt_seen:+$opt_flag}} in
{table}
\t\t\t*)
\t\t\t\tcase ${{opt_seen:+$opt_word}} in -*=*) ;; -?*)
\t\t\t\t\techo "$0: {name} has no entry for $opt_word" >&2
\t\t\t\t\texit 2
\t\t\t\tesac
\t\t\t\tcase ${{opt_word##*/}} in opt | opt-*) opt_seen=yes ;; esac
\t\t\t\tset -- "$@" "$opt_word"
\t\t\t\tcontinue ;;
\t\tesac
\t\tcase $opt_new in
\t\t\t-*) set -- "$@" "$opt_new${{opt_word#"$opt_flag"}}" ;;
\t\t\t?*) opt_passes=$opt_passes,$opt_new ;;
\t\tesac
\tdone
\t"$@" ${{opt_passes:+{more}"-passes=${{opt_passes#,}}"}}
}}
"""
_PYTHON = '''\
def {name}(command):
\t"""Gives a command of opt with its legacy pass flags joined into one -passes."""{strings}
\ttable = {{
{table}
\t}}
\twords, passes, start = [], [], 0
\tfor word in command:
\t\tflag, equals, value = str(word).partition("=")
\t\tif start and flag.startswith("-") and flag != "-" and (flag in table or not equals):
\t\t\tif flag not in table:
\t\t\t\traise SystemExit("{name} has no entry for " + flag)
\t\t\tif table[flag].startswith("-"):
\t\t\t\twords.append(table[flag] + equals + value)
\t\t\telif table[flag]:
\t\t\t\tpasses.append(table[flag])
\t\t\tcontinue
\t\twords.append(word)
\t\tif not start and flag.rpartition("/")[2].partition("-")[0] in ("opt", "opt.exe"):
\t\t\tstart = len(words)
\tif passes:
\t\twords[start:start] = [{more}"-passes=" + ",".join(passes)]
\treturn words
'''
_OF_STRINGS = """
\tif isinstance(command, str):
\t\tend = min(index for index in map((command + "|").find, ("|", ";", "&&", "\\n")) if index >= 0)
\t\twords = {name}(command[:end].split(" "))
\t\twords = ["'%s'" % word if word.startswith("-passes=") else word for word in words]
\t\treturn " ".join(words) + command[end:]"""


class Table(NamedTuple):
    entries: Mapping[str, str]
    more: str = ""  # a flag that goes with the pipeline


def definition(text: str) -> Span | None:
    found = _DEFINITION.search(text) if NAME in text else None
    return Span(*found.span()) if found else None


def entries(text: str) -> dict[str, str]:
    return dict(_ENTRY.findall(text, *span)) if (span := definition(text)) else {}


def edits(language: str | None, text: str, starts: Mapping[Span, bool], table: Table) -> list[Edit]:
    """Puts the function into a file, and has these commands or calls go through it. Raises `Unwritable`.

    Each is given with whether its command may be one string.
    """
    if NAME in text or language not in ("shell", "python"):
        raise Unwritable("its file can take no such function")
    plain = {flag: new for flag, new in table.entries.items() if _PLAIN.fullmatch(flag + new)}
    if language == "shell":
        rows = "\n".join(f"\t\t\t{flag}) opt_new='{new}' ;;" for flag, new in plain.items())
        code = _SHELL.format(name=NAME, table=rows, more=f'"{table.more}" ' if table.more else "") + "\n"
        place = _end(_SHELL_HEAD, text, 0)
        calls = [_inserted(_end(_ASSIGNMENTS, text, span.start), f"{NAME} ") for span in starts]
    else:
        rows = "\n".join(f'\t\t"{flag}": "{new}",' for flag, new in plain.items())
        strings = _OF_STRINGS.format(name=NAME) if any(starts.values()) else ""
        more = f'"{table.more}", ' if table.more else ""
        place, calls = _in_python(text, list(starts))
        blank_lines = text.count("\n", len(text[:place].rstrip()), place) - 1 if place else 2
        code = (
            "\n" * (2 - blank_lines)
            + _PYTHON.format(name=NAME, table=rows, more=more, strings=strings)
            + "\n\n"
        )
    return [_inserted(place, Page(text, braces=language == "shell").lines(code.splitlines(), "")), *calls]


def _inserted(offset: int, text: str) -> Edit:
    return Edit(Span(offset, offset), text)


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _in_python(text: str, calls: list[Span]) -> tuple[int, list[Edit]]:
    """The function goes above the first statement of the module that has one of the calls."""
    import tree_sitter_python

    from pipelint.languages.syntax_trees import field, parse, parts

    root, found = parse(tree_sitter_python.language(), text), []
    for span in calls:
        call = root.descendant_for_byte_range(*span)
        command = next(iter(parts(field(call, "arguments"))), None)
        if command and text.startswith(("args=", "cmd="), command.start_byte):
            command = field(command, "value")
        # The functions `os.exec…` and `os.spawn…` take the program apart from its words.
        if (
            not command
            or command.type in _NO_COMMANDS
            or re.search("exec|spawn", text[span.start : command.start_byte])
        ):
            raise Unwritable("its command is not one argument")
        found += [_inserted(command.start_byte, f"{NAME}("), _inserted(command.end_byte, ")")]
    first = next(node for node in root.children if node.end_byte > min(calls).start)
    while (above := first.prev_sibling) and above.type == "comment" and above.start_byte:
        if above.end_point.row + 1 < first.start_point.row:
            break
        first = above
    return first.start_byte, found
