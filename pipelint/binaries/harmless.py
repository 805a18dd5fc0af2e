"""From a command in a checked file to arguments that `opt` can be given without harm.

Nothing passes unless it is known to be harmless. The module comes from standard input and goes to standard
output, and no value can name a place outside the empty folder that `opt` runs in.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pipelint.dialect.flags import Flag, split
from pipelint.languages.compiled.registrations import ENTRY
from pipelint.llvm.catalog.history import history
from pipelint.llvm.command.reading import Reading
from pipelint.model import HOLE, Tool

# These say where the output goes, or log the work of the pass manager, which a migration is meant to change.
_LEFT_OUT = re.compile(
    r"o|f|S|disable-output|(lto-)?(pass-remarks-output|stats-file)|info-output-file|thin-link-bitcode-file"
    r"|stats(-json)?|time-(passes|trace).*|debug(-only|-pass|-pass-manager)?"
    r"|print-(before|after|changed|pipeline|on-crash).*"
)
_FILE_CHECK_VALUE = re.compile(
    r"(?:check|comment)-prefix(?:es)?|implicit-check-not|input-file|dump-input.*|D"
)
_PLUGINS = ("load", "load-pass-plugin")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?|true|false", re.IGNORECASE)
_PLAIN = re.compile(r"[\w.,:;=<>()\[\]+*|^$ -]*", re.ASCII)
_NAMES_A_PLACE = re.compile(r"file(?!type)|path|dir(?!ect)|directory|plugin|channel|export|write|output")
_PATH_WORD = re.compile(r"\.\.|(?<!\w)[A-Za-z]:")
# These make up the name of a file from names in the module, or start a program.
_ACTS = re.compile(r"(?<![a-z])(dot|dotcfg|view|gcov|jscop|dump|exec-on|opt-plugin)(?![a-z])")


class Unverifiable(Exception):
    """The message says why a command cannot be tried."""


def arguments(reading: Reading, plugins: Sequence[str], plugin_flag: str) -> list[str]:
    """`plugins` stand in for any that the command loads, and `plugin_flag` is how a user names them."""
    if reading.command.tool is not Tool.OPT:
        return _of_pipelines(reading, plugins)
    if reading.hides_flags:
        raise Unverifiable("a word whose value is not known may hold more flags")
    words = loading(reading.named(*_PLUGINS), plugins, f"{plugin_flag} names")
    for flag in reading.arguments.flags:
        if flag.name not in _PLUGINS and not _is_left_out(flag, reading):
            if flag in reading.strangers and not reading.named(*_PLUGINS):
                raise Unverifiable(f"the catalog of LLVM {reading.catalog.release} has no `-{flag.name}`")
            words.append(_flag(flag))
    return words


def loading(flags: Sequence[Flag], plugins: Sequence[str], naming: str) -> list[str]:
    """The user's plugins in the place of those that these flags load. `naming` is how to give them."""
    if flags and not plugins:
        raise Unverifiable(f"it loads a plugin, and none is loaded unless {naming} it")
    # opt aborts on a library that only supports a plugin, and so has no entry point.
    entered = [plugin for plugin in plugins if not plugins[1:] or ENTRY.encode() in Path(plugin).read_bytes()]
    given = {
        name: entered if name == "load-pass-plugin" else plugins for name in (flag.name for flag in flags)
    }
    return [f"-{name}={plugin}" for name, own in given.items() for plugin in own]


def _require_own(files: Sequence[str], is_own: Callable[[str], bool]) -> None:
    if stray := [name for name in files if not is_own(name)]:
        raise Unverifiable(f"it names the file `{stray[0][:60]}`")


def _is_left_out(flag: Flag, reading: Reading) -> bool:
    """Whether a comparison does without it, as without one that needs a build with assertions."""
    of_debug_builds = flag in reading.strangers and flag.name in history().debug_options
    return flag not in reading.legacy and (of_debug_builds or _LEFT_OUT.fullmatch(flag.name) is not None)


def as_written(reading: Reading, is_own: Callable[[str], bool], plugins: Sequence[str]) -> list[str]:
    """All the words of a test's `opt`, whose files must be ones for which `is_own` holds."""
    words = reading.command.words
    _require_own([words[n] for n in (*reading.arguments.operands, *reading.arguments.unknown)], is_own)
    given = loading(reading.named(*_PLUGINS), plugins, "--to-plugin names")
    for flag in (flag for flag in reading.arguments.flags if flag.name not in _PLUGINS):
        value = flag.value.text if flag.value else None
        if flag.name == "print-changed" and value not in (None, "quiet"):
            raise Unverifiable(f"`-print-changed={value}` starts a program")
        if value and is_own(value):
            given.append(f"{checked(flag.name, None)}={value}")
        elif flag.name == "o":
            raise Unverifiable("`-o` names a file")
        else:
            given.append(_flag(flag))
    return [*given, *(words[n] for n in reading.arguments.operands)]


def of_file_check(words: Sequence[str], is_own: Callable[[str], bool]) -> list[str]:
    """FileCheck writes nothing, and is to read no file but the test's."""
    arguments = split(["FileCheck", *words], lambda name: _FILE_CHECK_VALUE.fullmatch(name) is not None)
    files = [words[n - 1] for n in (*arguments.operands, *arguments.unknown)]
    files += [flag.value.text for flag in arguments.by_name.get("input-file", ()) if flag.value]
    _require_own(files, is_own)
    # A value that is a word of its own would be taken for a response file, if it starts with `@`.
    flags = [f"-{flag.name}={flag.value.text}" if flag.value else f"-{flag.name}" for flag in arguments.flags]
    return [*flags, *(words[n - 1] for n in arguments.operands)]


def _flag(flag: Flag) -> str:
    return checked(flag.name, flag.value.text if flag.value else None)


def checked(name: str, value: str | None) -> str:
    if acts := _ACTS.search(f"{name}={value}"):
        raise Unverifiable(f"`{acts[0]}` in `-{name}` may write a file or start a program")
    if value and HOLE in value:
        raise Unverifiable(f"the value of `-{name}` is not written out")
    named = value and not _NUMBER.fullmatch(value) and _NAMES_A_PLACE.search(name)
    is_path = name != "data-layout" and _PATH_WORD.search(f"{name} {value}")  # its `p:32` is no drive
    if named or is_path or not _PLAIN.fullmatch(name + (value or "")):
        raise Unverifiable(f"`-{name}` may name a file")
    return f"-{name}" if value is None else f"-{name}={value}"


def _of_pipelines(reading: Reading, plugins: Sequence[str]) -> list[str]:
    """What a linker, a compiler or a call is handed, as opt would be handed it."""
    passes = ",".join(_nested(reading)) or "aa-eval"
    aliasing = [checked("aa-pipeline", value.text) for value in reading.alias_pipelines[-1:]]
    return [*(f"-load-pass-plugin={plugin}" for plugin in plugins), checked("passes", passes), *aliasing]


def _nested(reading: Reading) -> Iterator[str]:
    loop = "loop-mssa" if "loop-mssa" in reading.catalog.adaptors else "loop"
    for pipeline in reading.pipelines:
        text, level = pipeline.value.text, pipeline.level
        if level in ("loop", "machine-function"):
            text, level = f"{loop if level == 'loop' else level}({text})", "function"
        yield text if level in (None, "module") else f"{level}({text})"
