from hypothesis import given, settings
from hypothesis import strategies as st

from pipelint.project import patterns
from pipelint.project.sieve import Sieve

SCRAPS = ["a", "a", "b", ".", "/", "/", "*", "*", "**", "?", "[ab]", "[!a]", "[", "]", "\\", "!", " ", "#"]
LINES = st.lists(st.sampled_from(SCRAPS), min_size=1, max_size=5).map("".join)
NAMES = ["a", "b", "aa", "ab", "a.b", ".a", "a ", " a", "!a", "[", "*"]
PATHS = [*NAMES, *(f"{folder}/{name}" for folder in ("a", "b", "a/b") for name in NAMES)]


def matched(line):
    """As pathspec alone has it, of files and of folders."""
    for pattern, anchored in patterns._compiled((line,)):
        for path in PATHS:
            for whole in (path, path + "/"):
                result = pattern.match_file(whole if anchored else whole[path.rfind("/") + 1 :])
                if result and not (anchored and result.match.lastgroup and result.match.end() < len(whole)):
                    yield path


@settings(max_examples=1000)
@given(LINES)
def test_it_lets_through_whatever_a_line_matches(line):
    sieve = Sieve([line])
    assert [path for path in matched(line) if not sieve.passes(path)] == []


def test_it_holds_back_what_the_usual_lines_leave_alone():
    sieve = Sieve(["*.py[cod]", "build*/", "/dist", "docs/_build/**", "**/.deps", "*.o", "!keep", ".*.sw?"])
    assert [path for path in ("src/a.cpp", "a.out", "src/dist", "docs/a.md") if sieve.passes(path)] == []
