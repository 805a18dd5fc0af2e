"""`pipelint catalog build`."""

from __future__ import annotations

import os
from functools import partial
from typing import Annotated

import typer

from pipelint.binaries import catalog as llvm
from pipelint.binaries import differences, library, mlir
from pipelint.binaries.binary import Opt
from pipelint.cli import console
from pipelint.cli.verifying import plugin_paths
from pipelint.dialect import storage
from pipelint.llvm.catalog.library import RELEASES
from pipelint.model import PipelintError

catalog = typer.Typer(no_args_is_help=True, help="Catalogs of what a build of LLVM or MLIR knows.")


@catalog.command()
def build(
    opt: Annotated[
        str,
        typer.Option(
            metavar="PATH", help="An opt, a libLLVM, an mlir-opt, or a tool that is built on mlir-opt."
        ),
    ],
    load_pass_plugin: Annotated[
        list[str] | None, typer.Option(metavar="LIB", help="Include the passes of this plugin.")
    ] = None,
    output: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write here rather than to standard output.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Take nothing from the shipped catalog. This takes minutes.")
    ] = False,
) -> None:
    """Probe a binary for the passes, parameters and flags in which it differs from its release."""
    plugins = plugin_paths(load_pass_plugin or ())
    if output is not None:
        _require_writable(output)
    text = storage.dumps(_probe(opt, plugins, full))
    if output is None:
        console.out(text)
        return
    with open(output, "w", encoding="utf-8", newline="\n") as file:
        file.write(text)
    console.err(f"Wrote {output}. To use it, add it to `catalogs` in the settings.\n")


def _require_writable(path: str) -> None:
    """Said now rather than minutes later, and without touching a catalog that is there."""
    nearest = path if os.path.exists(path) else os.path.dirname(path) or os.curdir
    if not path or os.path.isdir(path) or not os.access(nearest, os.W_OK):
        raise PipelintError(
            f"cannot write the catalog to {path!r}: name a file in a folder that can be written"
        )


def _probe(path: str, plugins: list[str], full: bool) -> storage.Document:
    shipped = {release: storage.shipped(f"llvm-{release}") for release in RELEASES}
    progress = partial(console.say, "probing")
    if os.path.basename(path).startswith("libLLVM"):
        if plugins:
            raise PipelintError(
                "a plugin can only be probed with an `opt`: name one, or leave the plugin out"
            )
        with library.hosted(path) as host:
            return library.build(host, shipped, progress)
    if mlir.is_mlir_tool(path):
        console.say("probing", "passes, options and operations")
        return mlir.build(path, plugins, full)
    opt = Opt(path, plugins)
    if full or opt.release not in shipped or "borrowed" in shipped[opt.release]:
        return llvm.build(opt, shipped.values(), progress)
    return differences.build(opt, shipped[opt.release], list(shipped.values()), progress)
