"""The new code: as a user reads it, and as the real LLVM runs it."""

import re
from pathlib import Path

import pytest

from pipelint.binaries.binary import sample
from pipelint.findings import checking, rewriting
from pipelint.model import Release, apply_edits
from pipelint.project.settings import Settings
from pipelint.project.source import scan
from tests.llvm.test_api_catalog import canonical
from tests.scanning import LIBRARY

HERE = Path(__file__).parent
PROGRAMS = {path.name: path.read_text() for path in sorted((HERE / "programs").glob("*.*"))}
UNSAFE = ("builder.cpp", "early.c")
MODULE = (
    sample("unoptimized")
    + b"""
define i32 @left_alone(i32 %x) noinline optnone {
  %slot = alloca i32
  %dead = add i32 %x, 1
  ret i32 %x
}
declare void @only_declared()
"""
)


def source_of(name, text, release=22):
    return scan(name, text, Settings(LIBRARY, releases=(Release(release),)))


def migrated(name, text=None, unsafe=True, release=22):
    text = PROGRAMS[name] if text is None else text
    return apply_edits(text, rewriting.migrate(source_of(name, text, release), unsafe=unsafe).edits)


@pytest.mark.parametrize("name", PROGRAMS)
def test_new_code(name, snapshot):
    after = migrated(name)
    assert after == snapshot
    assert checking.check(source_of(name, after)) == []
    assert migrated(name, after) == after


@pytest.mark.parametrize("name", UNSAFE)
def test_a_builder_needs_unsafe(name):
    assert migrated(name, unsafe=False) == PROGRAMS[name] != migrated(name)


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.removesuffix("\n"),
        lambda text: f"{text}{'#' if text.startswith('import') else '//'} caf\udce9\n",
    ],
    ids=["crlf", "bom", "no-final-newline", "stray-byte"],
)
def test_files_as_people_save_them(name, saved):
    assert migrated(name, saved(PROGRAMS[name])) == saved(migrated(name))


@pytest.mark.parametrize("name", ["conditions.c", "functions.c", "early.c", "factories.cpp"])
def test_the_new_code_gives_the_ir_of_the_old(name, built):
    old, new = (built(name, text, 14) for text in (PROGRAMS[name], migrated(name, release=17)))
    for level in (0, 1):
        ported = new(MODULE, level)
        assert canonical(old(MODULE, level)) == canonical(ported)
        assert "%dead = add" in ported and ported.count("alloca") < MODULE.count(b"alloca")


def test_a_builder_becomes_the_default_pipeline_of_its_level(built):
    run = built("builder.cpp", migrated("builder.cpp"), 22)
    allocas = [len(re.findall(r"= alloca", run(MODULE, level))) for level in (0, 2)]
    assert allocas[0] > allocas[1]
