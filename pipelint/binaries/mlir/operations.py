"""The operations that could be anchors. No flag lists them, so strings of the binary are tried on it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from pipelint.binaries.binary import linked_libraries, those
from pipelint.binaries.image import data_of
from pipelint.binaries.mlir.tool import MlirOpt
from pipelint.dialect.storage import Document

_DOTTED = re.compile(rb"\.[A-Za-z_][\w.]{0,80}\0")
_NO_ANCHOR = re.compile(
    r"unregistered operation '([^']+)'|'([^']+)' op (?:created with unregistered|requires zero regions)"
)
_MAY_BE_FUNCTION = re.compile(
    r"'([^']+)' op (?:requires (?:string )?attribute '(?:function\w+|sym_name|type)'"
    r"|expects parent op '\S*module)"
)
_FOR_FUNCTIONS = ("tosa-to-linalg", "linalg-detensorize")
_BATCH = 200


def operations(tool: MlirOpt, dialects: Sequence[str], anchors: Iterable[str]) -> dict[str, list[str] | None]:
    """For each dialect, its operations that may have a body; None where they cannot be told.

    The dialect "" holds the names without a prefix, as the `module` and `func` of old releases. A dialect
    that admits unknown operations refuses no string, so its list holds some that name nothing.
    """
    candidates = sorted(set(_candidates(tool, {*dialects, "builtin"}))) if dialects else []
    names = {tool.top, *anchors}
    for start in range(0, len(candidates), _BATCH):
        names.update(_with_body(tool, candidates[start : start + _BATCH]))
    found: dict[str, list[str]] = {name.partition(".")[0]: [] for name in candidates} | {"": []}
    for name in sorted(names):
        dialect, _, rest = name.partition(".") if "." in name else ("", "", name)
        found.get(dialect, []).append(rest)
    return {**dict.fromkeys(dialects), **found}


def functions(tool: MlirOpt, passes: Document, found: Mapping[str, Sequence[str] | None]) -> list[str] | None:
    """The operations on which a pass for any kind of function runs. None where there is no such pass."""
    witness = next((name for name in _FOR_FUNCTIONS if passes.get(name, {}).get("interface")), None)
    if witness is None:
        return None
    names = [f"{dialect}.{name}" for dialect, listed in found.items() if dialect for name in listed or ()]
    log = "".join(_complaints(tool, names[at : at + _BATCH]) for at in range(0, len(names), _BATCH))

    def takes(name: str) -> bool:
        # An anchor is checked only once its dialect is loaded, which the name of an attribute does.
        module = f"module {{}} loc(fused<{{{name.partition('.')[0]}.x}}>[unknown])"
        return tool.pipeline(f"{name}({witness})", module).code == 0

    return those(takes, sorted(set(_MAY_BE_FUNCTION.findall(log)) & set(names)))


def _with_body(tool: MlirOpt, names: Sequence[str]) -> list[str]:
    refused = {first or second for first, second in _NO_ANCHOR.findall(_complaints(tool, names))}
    return [name for name in names if name not in refused]


def _complaints(tool: MlirOpt, names: Sequence[str]) -> str:
    """What the tool says of each operation with an empty body and nothing else."""
    chunks = [f'"{name}"() ({{}}) : () -> ()\n' for name in names]
    done = tool.run(
        "--split-input-file", "--mlir-print-op-on-diagnostic=false", module="// -----\n".join(chunks)
    )
    if done.code not in (0, 1) and len(names) > 1:  # some verifier crashed on its empty operation
        middle = len(names) // 2
        return _complaints(tool, names[:middle]) + _complaints(tool, names[middle:])
    return done.log


def _candidates(tool: MlirOpt, dialects: set[str]) -> Iterator[str]:
    """A linker stores a string that ends another only once, so a name may start anywhere."""
    prefixes = tuple(dialect.encode() for dialect in dialects)
    for file in _files(tool):
        data = data_of(Path(file))
        for match in _DOTTED.finditer(data):
            for dot in (match.start() + index for index, byte in enumerate(match[0]) if byte == ord(".")):
                if data.endswith(prefixes, 0, dot):
                    rest = data[dot : match.end() - 1].decode()
                    yield from (p.decode() + rest for p in prefixes if data.endswith(p, 0, dot))


def _files(tool: MlirOpt) -> list[str]:
    """libLLVM holds no operation, and ten thousand intrinsics that look like one."""
    program, libraries = str(Path(tool.path).resolve()), linked_libraries(tool.path)
    return [program, *tool.plugins, *(path for path in libraries if "libLLVM" not in Path(path).name)]
