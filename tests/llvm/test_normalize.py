import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelint.llvm.plain_syntax import well_formed
from pipelint.llvm.syntax import _by_grammar, _first_fault, parse
from pipelint.model import HOLE, apply_edits
from pipelint.pipeline.printer import NOWHERE, anchored, edits, show
from pipelint.pipeline.tree import MAX_DEPTH, MAX_LENGTH, MAX_MALFORMED, Element
from tests.trees import walk


def new(name, inner=None):
    return Element(name, NOWHERE, -1, None if inner is None else tuple(inner))


NAMES = st.sampled_from(["sroa", "gvn<no-pre;memdep>", "print<da><x>", "require<aa>", "a"])
ADAPTORS = st.sampled_from(["module", "cgscc", "function", "loop"])
TREES = st.lists(
    st.recursive(
        NAMES.map(new), lambda inner: st.builds(new, ADAPTORS, st.lists(inner, min_size=1, max_size=3))
    ),
    min_size=1,
    max_size=4,
)
SYNTAXES = st.sampled_from(["legacy", "element"])


@pytest.mark.parametrize(
    ("text", "marked", "says", "repair"),
    [
        ("sroa,", 4, "no pass follows", ""),
        (",sroa", 0, "no pass comes before", ""),
        ("sroa,,gvn", 4, "no pass follows", ""),
        ("sroa, gvn", 5, "a space", ""),
        ("sroa gvn", 4, "not by spaces", ","),
        ("sroa;gvn", 4, "`;` separates parameters", ","),
        ("function(sroa", 8, "never closed", None),
        ("sroa)", 4, "closes nothing", None),
        ("function()", 8, "cannot be empty", None),
        ("(sroa)", 0, "follows no adaptor", None),
        ("function(sroa)gvn", 13, "comma is missing", "),"),
        ("gvn<pre,memdep>", 7, "separated by `;`", ";"),
        ("gvn<pre", 3, "`<` is never closed", None),
    ],
)
def test_an_error_points_at_its_character(text, marked, says, repair):
    (error,) = parse(text).errors
    assert (error.span.start, error.repair) == (marked, repair)
    assert says in error.message


def test_every_error_is_found_and_the_names_survive():
    parsed = parse("a, b,,function(c")
    assert [error.span.start for error in parsed.errors] == [2, 4, 14]
    assert show(parsed.elements) == "a,b,function(c)"


def test_the_old_parser_knows_four_prefixes_and_steps_over_one_character():
    assert show(parse("function(a);cgscc(b)", "legacy").elements) == "function(a),cgscc(b)"
    assert not parse("function(a);cgscc(b)", "legacy").errors
    assert [e.message for e in parse("repeat<2>(a)", "legacy").errors] == [
        "`repeat<2>(` does not open a nested pipeline"
    ]
    assert parse("module(a)<", "legacy").errors


@pytest.mark.parametrize("text", [f"function({HOLE}", f"{HOLE}sroa)", f"function(a){HOLE}", f"gvn<{HOLE}"])
def test_an_unknown_part_may_hold_what_is_missing(text):
    assert not parse(text).errors


@pytest.mark.parametrize("syntax", ["legacy", "element"])
def test_limits(syntax):
    def nested(depth):
        return "module(" * depth + "a" + ")" * depth

    assert not parse(nested(MAX_DEPTH), syntax).errors
    assert "nests deeper" in parse(nested(MAX_DEPTH + 1), syntax).errors[0].message
    assert "longer than" in parse("a" * (MAX_LENGTH + 1), syntax).errors[0].message


@given(TREES, SYNTAXES)
def test_print_then_parse_is_the_identity(tree, syntax):
    text = show(tree)
    parsed = parse(text, syntax)
    assert not parsed.errors
    assert show(parsed.elements) == text
    assert [text[slice(*element.span)] for element in walk(parsed.elements)] == [e.name for e in walk(tree)]


@given(st.lists(st.sampled_from([*"ab(),<>; ", "loop(", HOLE, "\n"]), max_size=14).map("".join), SYNTAXES)
def test_any_text_parses_with_spans_inside_it(text, syntax):
    parsed = parse(text, syntax)
    assert all(0 <= start < end <= len(text) for (start, end), *_ in parsed.errors)
    assert parsed.errors or syntax == "legacy" or show(parsed.elements) == text


@given(TREES, st.data())
def test_edits_reach_the_new_tree(tree, data):
    def changed(elements):
        for element in elements:
            inner = element.inner and tuple(changed(element.inner))
            step = data.draw(st.sampled_from(["keep", "rename", "wrap", "unwrap", "add"]))
            element = element._replace(inner=inner, name=element.name + "<p>" * (step == "rename"))
            yield from {
                "wrap": [new("w", [element])],
                "unwrap": inner or [element],
                "add": [element, new("n")],
            }.get(step, [element])

    text = show(tree)
    wanted = list(changed(parse(text).elements))
    placed = anchored(text, edits(text, wanted))
    assert apply_edits(text, placed) == show(wanted)
    assert all(start < end for (start, end), _ in placed)


PADDING = "function(gvn<pre;memdep>)," * (MAX_MALFORMED // 20)


@settings(max_examples=2000)
@given(st.lists(st.sampled_from([*"ab(),<; ", "<a; b>", "loop(", HOLE]), max_size=8).map("".join), SYNTAXES)
def test_a_long_text_is_refused_only_for_what_a_short_one_is(text, syntax):
    short = parse(f"a,{text}", syntax).errors
    assert short or not _first_fault(f"{PADDING}{text}", syntax)


@pytest.mark.parametrize("fault", [",", "a b", "a;b", "a(b)c", "a()", "a)", "a(b", "a<b", ""])
def test_a_long_malformed_text_is_refused_at_its_first_fault_without_a_parse(monkeypatch, fault):
    monkeypatch.delattr("pipelint.llvm.syntax.load")
    (error,) = parse(PADDING + fault).errors
    assert error.span.start >= len(PADDING) - 1


SCRAPS = st.sampled_from(["a", "a", "loop", "b<c>", ",a", "(a", "(", ")", ")", *",<>; \n", HOLE])


@settings(max_examples=2000)
@given(st.lists(SCRAPS, max_size=8).map("".join) | TREES.map(show), SYNTAXES)
def test_the_short_cut_agrees_with_the_grammars(text, syntax):
    assert parse(text, syntax) == _by_grammar(text, syntax)


@given(TREES)
def test_the_short_cut_takes_every_printed_tree(tree):
    assert show(well_formed(show(tree))) == show(tree)
