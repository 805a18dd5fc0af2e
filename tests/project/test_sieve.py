from hypothesis import given, settings
from hypothesis import strategies as st

from pipelint.project import patterns
from pipelint.project.sieve import Sieve

SCRAPS = ["a", "a", "b", ".", ".b", "/", "/", "*", "*", "**", "?", "[ab]", "[!a]", *"[]\\! #"]
LINES = st.lists(st.sampled_from(SCRAPS), min_size=1, max_size=5).map("".join)
NAMES = ["a", "b", "aa", "ab", "a.b", ".a", "a ", " a", "!a", "[", "*"]
PATHS = [*NAMES, *(f"{folder}/{name}" for folder in ("a", "b", "a/b") for name in NAMES)]


@settings(max_examples=1000)
@given(st.lists(LINES, min_size=1, max_size=2).map(tuple))
def test_it_agrees_with_pathspec(lines):
    sieve = Sieve(lines)
    for path in PATHS:
        for is_folder in (False, True):
            verdict = patterns._by_pathspec(lines, path, is_folder)
            assert verdict is None or sieve.passes(path)
            assert verdict or not sieve.names(path, is_folder)


def test_the_usual_lines_need_no_pathspec():
    sieve = Sieve(["!keep", "*.py[cod]", "build*/", "/dist", "docs/_build/**", "**/.deps", "*.o", ".venv/"])
    assert [path for path in ("src/a.cpp", "a.out", "src/dist", "docs/a.md") if sieve.passes(path)] == []
    assert all(sieve.names(path, True) for path in ("dist", "src/a.o", "a/.venv"))
