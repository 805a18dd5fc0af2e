"""What a project adds to MLIR, read from its sources: passes, flags, and tools that have them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache, partial

from pipelint.languages.compiled.registrations import SUFFIXES
from pipelint.languages.mlir_sources import cpp, tools
from pipelint.languages.mlir_sources.declared import Declared, option_kind
from pipelint.languages.mlir_sources.tablegen import Instance, Tables
from pipelint.llvm.catalog.library import Library
from pipelint.mlir.catalog.entries import OptionKind, Pass, joined_pass

# The others with these names are listed so that a bare `FuncOp` or `ModuleOp` is not taken for granted.
_UPSTREAM = {
    "::mlir::ModuleOp": "builtin.module",
    "::mlir::func::FuncOp": "func.func",
    "::mlir::emitc::FuncOp": "emitc.func",
    "::mlir::gpu::GPUModuleOp": "gpu.module",
    "::mlir::gpu::GPUFuncOp": "gpu.func",
    "::mlir::LLVM::LLVMFuncOp": "llvm.func",
}


class Own:
    """Each part is read when it is first asked for."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._tables = Tables(library.sources((".td",), bool))
        self._operation = cache(partial(_operation, self._tables))
        self.in_tables = cache(self._in_tables)

    @cached_property
    def _texts(self) -> dict[str, str]:
        return self._library.sources(SUFFIXES, cpp.may_declare)

    @cached_property
    def program(self) -> cpp.Program:
        return cpp.Program(self._texts)

    @cached_property
    def passes(self) -> dict[str, Pass]:
        return self._entries([*_declared(self._tables.passes()), *self.program.passes()])

    def _in_tables(self, name: str) -> Pass | None:
        """A short cut to a pass whose record spells its name."""
        return self._entries(_declared(self._tables.spelling(name))).get(name)

    @cached_property
    def tools(self) -> frozenset[str]:
        mains = [path for path, text in self._texts.items() if cpp.calls_driver(text)]
        return frozenset(tools.tools(mains, self._library.sources(tools.BUILD_FILES, bool)) if mains else ())

    def _entries(self, declared: Iterable[Declared]) -> dict[str, Pass]:
        passes: dict[str, Pass] = {}
        for one in declared:
            (kind, cpp_type), name = one.anchor, one.name
            options = {key: OptionKind(*option) for key, option in one.options.items()}
            on = self._operation(cpp_type) if kind == "Operation" and cpp_type else None
            interface = kind == "Interface" and cpp_type.rpartition(":")[2] == "FunctionOpInterface"
            placed = bool(on or interface or (kind == "Operation" and not cpp_type))
            entry = Pass(options, on, interface, one.pipeline, own=True, partial=one.partial, placed=placed)
            passes[name] = joined_pass(passes.get(name, entry), entry)
        return passes


own = lru_cache(maxsize=8)(Own)


def _declared(records: Iterable[Instance]) -> Iterator[Declared]:
    for record in records:
        if "baseClass" in record.fields and (name := record.text("argument")):
            listed = record.get("options")
            listed = listed if isinstance(listed, list) else [None]
            options = {
                key: option_kind(
                    option.text("type") or "",
                    "isList" in option.fields,
                    option.text("additionalOptFlags") or "",
                )
                for option in listed
                if isinstance(option, Instance) and (key := option.text("argument"))
            }
            is_partial = "mayHaveMore" in record.fields or len(options) < len(listed)
            yield Declared(name, record.text("baseClass") or "", options, is_partial)


def _operation(tables: Tables, cpp_type: str) -> str | None:
    """The name of the one operation that a C++ type can mean."""
    known = dict(_UPSTREAM)
    name = cpp_type.rpartition(":")[2]
    for record in tables.operations(name) if name else ():
        dialect = record.get("opDialect")
        if isinstance(dialect, Instance):
            namespace = (record.text("cppNamespace") or dialect.text("cppNamespace") or "").lstrip(":")
            parts = dialect.text("name"), record.text("opName")
            known[f"::{namespace}::{name}"] = f"{parts[0]}.{parts[1]}" if all(parts) else ""
        elif "::" not in cpp_type:
            return None
    meant = {found for full, found in known.items() if full.endswith("::" + cpp_type.lstrip(":"))}
    return meant.pop() or None if len(meant) == 1 else None
