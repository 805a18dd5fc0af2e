import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelint.mlir.syntax import Manner, looks_like_mlir, parse, print_pipeline, values
from pipelint.model import Span
from pipelint.pipeline.tree import MAX_DEPTH
from tests.mlir_commands import noise
from tests.trees import walk


def test_spans_point_at_names_and_options():
    text = "-p= a.b( c{ k=1  on } , d )"
    elements = list(walk(parse(text[3:], offset=3).elements))
    assert [text[slice(*e.span)] for e in elements] == ["a.b", "c", "d"]
    assert [text[e.span.start : e.end] for e in elements] == ["a.b( c{ k=1  on } , d )", "c{ k=1  on }", "d"]
    assert [(o.key, o.value, text[slice(*o.span)]) for o in elements[1].options] == [
        ("k", "1", "k=1"),
        ("on", None, "on"),
    ]


@pytest.mark.parametrize(
    ("text", "quotes", "options"),
    [
        ("p{a='x y' b}", True, [("a", "'x y'"), ("b", None)]),
        ("p{a={x {y z}} b=}", True, [("a", "{x {y z}}"), ("b", "")]),
        ("p{a=f(x y)}", True, [("a", "f(x"), ("y)", None)]),
        ("p{a=1\nb=2}", True, [("a", "1\nb=2")]),
        ("p{\n  a=1 \n  b\n}", True, [("a", "1"), ("b", None)]),
        ("p{a='x y'}", False, [("a", "'x"), ("y'", None)]),
    ],
)
def test_only_a_space_outside_quotes_and_braces_ends_an_option(text, quotes, options):
    (element,) = parse(text, Manner(quotes=quotes)).elements
    assert [(option.key, option.value) for option in element.options] == options


@pytest.mark.parametrize(
    ("text", "at", "says"),
    [
        ("a(b,)", 3, "no pass follows"),
        ("a(b,,c)", 4, "no pass comes before"),
        ("a(b())", 3, "holds no pass"),
        ("a( )", 2, "white space stands"),
        ("a(b(c)d)", 6, "comma is missing"),
        ("a(b{x}(c))", 6, "only an anchor"),
        ("a(b(c){x})", 6, "follow no pass"),
        ("a(b", 1, "`(` is never closed"),
        ("a(b))", 4, "`)` closes nothing"),
        ("b{x", 1, "`{` is never closed"),
        ("a(b})", 3, "`}` closes nothing"),
        ("a({x})", 2, "follow no pass"),
    ],
)
def test_errors(text, at, says):
    error = parse(text).errors[0]
    assert error.span.start == at
    assert says in error.message


@pytest.mark.parametrize("text", ["a(b(c) ,d)", "a(b{x} )", "a(b) ", " a(b)", "a (b)"])
def test_older_parsers_take_less_white_space(text):
    assert not parse(text).errors
    (error,) = parse(text, Manner(spaces=False)).errors
    assert (text[slice(*error.span)], error.repair) == (" ", "")


def test_only_a_wrapped_pipeline_may_have_an_empty_anchor():
    assert not parse("a()").errors
    assert parse("a()", Manner(wrapped=False)).errors


@pytest.mark.parametrize("unit", ["a(", "a{", "a({)}", "a(}", "{'}'"])
def test_nesting_past_the_limit_is_refused(unit):
    text = "p{k=" + unit * 5000 + "}" if "'" in unit else unit * 5000
    assert "that pipelint reads" in parse(text).errors[0].message


def test_nesting_up_to_the_limit_is_read():
    assert not parse("a(" * MAX_DEPTH + "b" + ")" * MAX_DEPTH).errors


@given(noise | st.text(), st.builds(Manner, st.booleans(), st.booleans(), st.booleans()))
def test_printing_then_parsing_keeps_the_tree(text, manner):
    def shape(elements):
        return [(e.name, e.inner and shape(e.inner), [o[:2] for o in e.options]) for e in elements]

    parsed = parse(text, manner)
    assert all(0 <= error.span.start < error.span.end <= len(text) for error in parsed.errors)
    if not parsed.errors:
        again = parse(print_pipeline(parsed.elements), manner)
        assert (shape(again.elements), again.errors) == (shape(parsed.elements), ())


@pytest.mark.parametrize(
    ("text", "nesting", "items"),
    [
        ("1,2", True, ["1", "2"]),
        ("a(b,c),'d,e',{f,g}", True, ["a(b,c)", "'d,e'", "{f,g}"]),
        ("a(b,c)", False, ["a(b", "c)"]),
    ],
)
def test_items_of_a_list(text, nesting, items):
    assert [text[slice(*span)] for span in values.items(text, Span(0, len(text)), nesting)] == items


@pytest.mark.parametrize(
    ("text", "inside"), [("' a '", "a"), ("{1,2}", "1,2"), ("{1},{2}", "{1},{2}"), ("'", "'")]
)
def test_unquoting(text, inside):
    assert text[slice(*values.unquoted(text, Span(0, len(text))))] == inside


@pytest.mark.parametrize(
    ("text", "is_mlir"),
    [
        ("builtin.module(cse)", True),
        ("canonicalize{top-down}", True),
        ("any(cse)", True),
        ("module(function(sroa))", False),
        ("my-any(sroa)", False),
        ("function(internalize<preserve-gv=a.b({>)", False),
    ],
)
def test_looks_like_mlir(text, is_mlir):
    assert looks_like_mlir(text) is is_mlir


@pytest.mark.parametrize(
    ("end", "errors"),
    [("cse)", 0), (",,cse,,)", 1), ("cse", 1), ("cse{" + "a " * 2000 + "})", 1)],
    ids=range(4),
)
def test_a_long_malformed_text_gets_one_error(end, errors):
    assert len(parse("builtin.module(" + "tile{sizes=1,,2}," * 700 + end).errors) == errors
