from hypothesis import given
from hypothesis import strategies as st

from pipelint.findings.location import positions


@given(st.text("a\t\r\n\x0c\u2028é😀"), st.booleans(), st.data())
def test_positions_count_line_feeds_and_characters_but_no_byte_order_mark(text, marked, data):
    offsets = data.draw(st.lists(st.integers(0, len(text))))
    found = positions("\ufeff" * marked + text, [offset + marked for offset in offsets])
    for offset in offsets:
        lines = text[:offset].split("\n")
        assert found[offset + marked] == (len(lines), len(lines[-1]) + 1)
