from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from pipelint.compare.alignment import align, common

WORDS = st.text("abc", max_size=12)


@cache
def longest(old, new):
    if not (old and new):
        return 0
    if old[0] == new[0]:
        return 1 + longest(old[1:], new[1:])
    return max(longest(old[1:], new), longest(old, new[1:]))


@given(WORDS, WORDS)
def test_common_is_a_longest_common_subsequence(old, new):
    pairs = common(old, new)
    assert len(pairs) == longest(old, new)
    assert all(old[i] == new[j] for i, j in pairs)
    assert all(list(side) == sorted(set(side)) for side in zip(*pairs, strict=True))


@given(st.text("abAB", max_size=10), st.text("abAB", max_size=10))
def test_a_strict_key_loses_no_pair(old, new):
    pairs = align(*([(letter, letter.lower()) for letter in word] for word in (old, new)))
    assert len(pairs) == longest(old.lower(), new.lower())


def test_a_strict_key_settles_a_tie():
    assert align([("A", "a"), ("a", "a")], [("a", "a")]) == [(1, 0)]
