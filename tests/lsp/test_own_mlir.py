"""The passes of a project's TableGen files, in the editor."""

import asyncio

import pytest

from tests.planting import plant

pytestmark = pytest.mark.asyncio(loop_scope="module")

PASSES = """
def Fuse : Pass<"demo-fuse", "func::FuncOp"> { let options = [Option<"n", "size", "int", "1", "">]; }
def Lower : Pass<"demo-lower", "ModuleOp">;
"""


@pytest.fixture(autouse=True)
def root(tmp_path):
    plant(tmp_path, {"pipelint.toml": "", "Passes.td": PASSES})


async def once_learnt(ask, holds):
    """While the sources are being read, the server answers without them."""
    for _ in range(100):
        if holds(answer := await ask()):
            break
        await asyncio.sleep(0.1)
    return answer


@pytest.mark.parametrize(
    ("line", "offered", "withheld"),
    [
        ("demo-opt --demo-§", {"demo-fuse", "demo-lower", "cse"}, "size="),
        ("demo-opt -p 'builtin.module(§)'", {"demo-lower", "cse"}, "demo-fuse"),
        ("demo-opt -p 'builtin.module(func.func(§))'", {"demo-fuse"}, "demo-lower"),
        ("demo-opt --demo-fuse=§", {"size="}, "cse"),
    ],
)
async def test_completion(edit, line, offered, withheld):
    document = await edit("a.sh", f"{line} a.mlir\n")
    labels = await once_learnt(document.completions, lambda labels: offered <= labels.keys())
    assert offered <= labels.keys() and withheld not in labels


async def test_hover(edit):
    document = await edit("a.sh", "demo-opt --demo-§fuse a.mlir\n")
    card = (await once_learnt(document.hover, bool)).contents.value
    assert "a pass of this project" in card and "func.func" in card and "`size`" in card


async def test_a_change_to_the_definition_is_followed(edit, tmp_path):
    document = await edit("a.sh", "demo-opt --demo-fuse=depth=1 a.mlir\n")
    await document.comes_to_show(("mlir-unknown-option", "depth"))
    plant(tmp_path, {"Passes.td": PASSES.replace('"size"', '"depth"')})
    await document.comes_to_show()
