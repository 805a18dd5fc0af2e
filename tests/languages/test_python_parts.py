"""libcst is shown a Python file a part at a time, and its nodes are placed without its metadata."""

import argparse
from pathlib import Path

import libcst as cst
import pytest
from libcst.metadata import MetadataWrapper, PositionProvider

from pipelint.languages.python.positions import LINE, positions
from pipelint.model import PipelintError
from tests.scanning import commands

ODD = "@d\r\nasync def f(a, *b):\r\n\tx = (a +\\\r\n  f'''{b!r}\n''')\r\n\ttry: pass\r\n\tfinally: y; z"
RUNS = 'os.system(f"opt {flag} in.ll")'


@pytest.mark.parametrize(
    "text", ["", ODD, Path(argparse.__file__).read_text().partition("\nclass _Sub")[0]], ids=len
)
def test_positions_are_those_of_libcst(text):
    module = cst.parse_module(text)
    ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
    assert positions(module) == {
        node: tuple((at.line - 1) * LINE + at.column for at in (where.start, where.end))
        for node, where in ranges.items()
    }


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        f'def a():\n  pass\ndef f(x,\n      flag="-dce"):\n  {RUNS}\nf(1)',
        f'def f(flag):\n  {RUNS}\n\n# why\nasync def b():\n  pass\nf("-dce")',
        f'class A:\n\tdef a(self):\n\t\tpass\n\t@staticmethod\n\tdef f(flag):\n\t\t{RUNS}\nA().f("-dce")',
        f'class A:\n  @staticmethod  # why\n\n  def f(flag):\n    {RUNS}\nA().f("-dce")',
        f'class A:\n  def a(self):\n    pass\ndef f(flag):\n  {RUNS}\nf("-dce")',
        f'@cache(\n  1)\ndef f(flag):\n  {RUNS}\nf("-dce")',
        f'if x:\n  def f(flag):\n    {RUNS}\nelse:\n  def g():\n    pass\nf("-dce")',
    ],
)
def test_a_function_that_the_outline_leaves_out_is_still_called(text, ending):
    assert commands("a.py", f"import os\n{text}\n".replace("\n", ending)) == ["opt -dce in.ll"]


def test_a_loop_over_a_known_list_follows_one_over_an_unknown_list():
    text = f'import os\ndef f(flags):\n  for flag in flags:\n    {RUNS}\nf(x)\nf(y)\nf(["-dce"])\n'
    assert "opt -dce in.ll" in commands("a.py", text)


def test_parameters_that_do_not_parse_are_said():
    with pytest.raises(PipelintError, match="near line 2"):
        commands("a.py", f"import os\ndef f((flag, b)):\n  {RUNS}\n")
