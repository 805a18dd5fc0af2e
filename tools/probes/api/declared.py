"""What one release's headers declare about passes, as libclang reads them."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pipelint.model import Release
from probes.api.installation import output

_NO_CODE = re.compile(r"//[^\n]*|/\*.*?\*/|#\s*include[^\n]*", re.DOTALL)
_FOLDERS = re.compile(r"mlir/(?!Bindings/)|llvm/(?:Analysis|CodeGen|IR|IRPrinter|Passes|Plugins|Transforms)/")
_OF_MLIR = re.compile(r"\b(?:Pass|\w*OperationPass|InterfacePass|(?:Op)?PassManager)\b")
_OF_LLVM = re.compile(r"\w+PassAdaptor\b|\bInlineParams\b|\bPassPluginLibraryInfo\b")
_MIXIN = re.compile(r"\b(?:Pass|Analysis)InfoMixin<")
_REGISTERS = re.compile(r"registerPass\(\[\]\(\)[^{]*\{\s*return\s+([\w:]+)\(\s*\);")
_KEEP_GOING = 0x200  # past a header that the package lacks


class Entity(NamedTuple):
    kind: str  # "function", "class", "type", "constant", "method" or "callback"
    header: str
    signatures: tuple[tuple[str, ...], ...]  # the parameters of each overload; an optional one ends with `=`
    result: str = ""
    is_inline: bool = True  # no library has to define it


class Headers(NamedTuple):
    entities: dict[str, Entity]  # by their qualified names
    contents: dict[str, set[str]]  # all that each header declares, about passes or not
    paths: set[str]
    words: set[str]  # of all the code, whatever libclang made of it
    factories: dict[str, str]  # for each MLIR pass, what its registration calls
    exported: set[str]  # the functions that libMLIR defines, if it lies beside the headers


def release_of(includes: Sequence[Path]) -> Release:
    text = (includes[0] / "llvm/Config/llvm-config.h").read_text()
    return Release(int(re.findall(r"define LLVM_VERSION_MAJOR ([0-9]+)", text)[0]))


def read(includes: Sequence[Path]) -> Headers:
    files = {
        file.relative_to(include).as_posix(): file
        for include in includes
        for folder in ("llvm", "mlir")  # Debian's are links, which a search from above does not enter
        for file in (include / folder).rglob("*")
        if file.name.endswith((".h", "Passes.h.inc"))
    }
    texts = {path: _NO_CODE.sub(" ", file.read_text(errors="replace")) for path, file in files.items()}
    paths = {path for path in files if path.endswith(".h")}
    wanted = sorted(
        p for p in paths if _FOLDERS.match(p) and re.search("Pass|PASS|AnalysisInfoMixin", texts[p])
    )
    words = {word for text in texts.values() for word in re.findall(r"\w+", text)}
    libraries = [str(file) for include in includes for file in include.parent.glob("lib/libMLIR.so.*")][:1]
    symbols = "".join(output("nm", "--dynamic", "--defined-only", "--demangle", each) for each in libraries)
    found = Headers({}, {}, paths, words, {}, set(re.findall(r" [TW] (mlir::[\w:]+)\(", symbols)))
    by_file = {str(file.resolve()): path for path, file in files.items()}
    for top in _parsed(wanted, includes).get_children():
        # What TableGen generates is included within a namespace, whose file is the one that users name.
        header = by_file.get(str(Path(top.location.file.name).resolve()), "") if top.location.file else ""
        for name, cursor in _declarations(top, "") if header.endswith(".h") else ():
            found.contents.setdefault(header, set()).add(name)
            for key, entity in _entities(name, cursor, header):
                known = found.entities.get(key, entity)
                signatures = tuple(dict.fromkeys([*known.signatures, *entity.signatures]))
                found.entities[key] = known._replace(signatures=signatures)
    for path in (path for path in files if path.endswith(".inc")):
        found.factories.update(_registered(texts[path]))
    return found


def _parsed(headers: Sequence[str], includes: Sequence[Path]) -> Any:
    from clang import cindex  # type: ignore[import-not-found]

    source = "".join(f'#include "{header}"\n' for header in headers)
    builtin = output("g++", "-print-file-name=include").strip()
    flags = ["-std=c++17", "-w", "-ferror-limit=0", f"-isystem{builtin}", *(f"-I{each}" for each in includes)]
    options = cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES | _KEEP_GOING
    unit = cindex.Index.create().parse("all.cpp", flags, [("all.cpp", source)], options)
    for fault in unit.diagnostics:  # One header that does not parse can hide those that follow it.
        print(fault, file=sys.stderr)
    return unit.cursor


def _declarations(cursor: Any, scope: str) -> Iterator[tuple[str, Any]]:
    kind = cursor.kind.name
    if kind in ("NAMESPACE", "LINKAGE_SPEC"):
        if cursor.spelling not in ("detail", "impl"):
            inner = f"{scope}{cursor.spelling}::" if kind == "NAMESPACE" else scope
            yield from (found for child in cursor.get_children() for found in _declarations(child, inner))
    elif cursor.spelling.isidentifier() and (
        kind.startswith("FUNCTION")
        or (cursor.is_definition() and cursor.semantic_parent == cursor.lexical_parent)
    ):
        yield scope + cursor.spelling, cursor


def _entities(name: str, cursor: Any, header: str) -> Iterator[tuple[str, Entity]]:
    kind, is_generated = cursor.kind.name, cursor.location.file.name.endswith("Passes.h.inc")
    if kind.startswith("FUNCTION"):
        result, parameters = cursor.result_type.spelling, _parameters(cursor)
        if name.startswith("mlir::"):
            is_of_passes = is_generated or _OF_MLIR.search(f"{result} {''.join(parameters[:1])}")
        else:
            is_of_passes = _OF_LLVM.search(result)
        if is_of_passes:
            is_inline = any(
                token.spelling in ("inline", "static", "template") for token in cursor.get_tokens()
            )
            yield name, Entity("function", header, (parameters,), _plain(result), is_inline)
    elif name in ("llvm::PassBuilder", "llvm::OptimizationLevel"):
        yield from _members(name, cursor, header)
    elif kind in ("CLASS_DECL", "STRUCT_DECL") and is_generated:
        yield name, Entity("type", header, ())
    elif kind in ("CLASS_DECL", "STRUCT_DECL") and name.startswith("llvm::"):
        children = list(cursor.get_children())
        if any(c.kind.name == "CXX_BASE_SPECIFIER" and _MIXIN.search(c.type.spelling) for c in children):
            yield name, Entity("class", header, _constructors(cursor.spelling, children))


def _members(owner: str, cursor: Any, header: str) -> Iterator[tuple[str, Entity]]:
    for member in (each for each in cursor.get_children() if each.access_specifier.name == "PUBLIC"):
        name, kind = f"{owner}::{member.spelling}", member.kind.name
        if kind == "VAR_DECL":
            yield name, Entity("constant", header, ())
        elif kind == "CXX_METHOD" and member.spelling.endswith("EPCallback") and "register" in name:
            (callback,) = member.get_arguments()
            prototype = callback.type.get_pointee().get_template_argument_type(0)
            types = tuple(_plain(each.spelling) for each in prototype.argument_types())
            yield name, Entity("callback", header, (types,))
        elif kind == "CXX_METHOD" and member.spelling.startswith("build"):
            yield name, Entity("method", header, (_parameters(member),))


def _constructors(name: str, children: Sequence[Any]) -> tuple[tuple[str, ...], ...]:
    """Without those that copy. One that is inherited, or a template, may take anything."""
    if any(
        c.kind.name in ("USING_DECLARATION", "FUNCTION_TEMPLATE") and c.spelling == name for c in children
    ):
        return (("...",),)
    made = [child for child in children if child.kind.name == "CONSTRUCTOR"]
    own = (c for c in made if not (c.is_copy_constructor() or c.is_move_constructor()))
    return tuple(map(_parameters, own)) if made else ((),)


def _parameters(function: Any) -> tuple[str, ...]:
    given = (child for child in function.get_children() if child.kind.name == "PARM_DECL")
    return tuple(
        f"{_plain(each.type.spelling)} {each.spelling}".strip()
        + ("=" if any(token.spelling == "=" for token in each.get_tokens()) else "")
        for each in given
    )


def _plain(spelling: str) -> str:
    return re.sub(r"(?:::)?\b(?:llvm|mlir)::", "", spelling)


def _registered(text: str) -> Iterator[tuple[str, str]]:
    """The flag of each pass in a generated file, with the factory that is called for it with no argument."""
    flags = dict(
        re.findall(r'class (\w+)Base\b.*?getArgument\(\) const override \{ return "(.*?)"', text, re.S)
    )
    for record, body in re.findall(r"inline void register(\w+)\(\) \{(.*?)\n\}", text, re.DOTALL):
        flag = flags.get(record) or flags.get(record.removesuffix("Pass"))
        if flag and (call := _REGISTERS.search(body)):
            yield flag, call[1].removeprefix("::")
