import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol.types import Position

from pipelint.lsp.positions import Positions


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 6), ("utf-16", 3), ("utf-32", 2)])
def test_columns_are_in_the_units_that_were_agreed(encoding, column):
    assert Positions("a\rb\r\né😀x", encoding).at(7) == Position(2, column)


@given(st.text("a\n\r\fé😀\ud800", max_size=12), st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_every_offset_comes_back(text, encoding):
    positions = Positions(text, encoding)
    offsets = [
        at for at in range(len(text) + 1) if not (text.endswith("\r", 0, at) and text[at:].startswith("\n"))
    ]
    assert [positions.offset(positions.at(at)) for at in offsets] == offsets


def test_a_position_beyond_the_end_is_the_end():
    positions = Positions("ab\r\ncd", "utf-16")
    assert [positions.offset(Position(line, 9)) for line in (0, 1, 2)] == [2, 6, 6]
