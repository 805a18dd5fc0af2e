import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelint.languages.lit_directives import Directive
from pipelint.model import Input, MergeStderr, Span, Splice, Unwritable
from pipelint.sites import plain_lines, plain_tests
from tests.languages.trial import fixed
from tests.scanning import commands, contexts, reach, sites


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("t.ll", "; RUN: opt -dce < %s | FileCheck %s", ["opt -dce"]),
        ("t.ll", "\ufeff;RUN:opt -d\\ \r\n; why\r\n;RUN:ce %s\r\n", ["opt -dce ?"]),
        ("t.c", "// RUN: %clang %s | env A=1 opt -dce -o %t.bc", ["opt -dce -o ?.bc"]),
        ("t.f90", "! RUN: opt -x=100%%", ["opt -x=100%"]),
        ("t.test", "RUN: %opt %loadfoo -dce; opt -S", ["? ? -dce", "opt -S"]),
        ("t.s", "# RUN: opt %if a %{ -a | %if b %{ x %} %} %else %{ -b %} -S", ["opt ? ? -S"]),
        ("t.ll", "; RUN: opt -passes=loop(licm)", ["opt -passes=loop(licm)"]),
        ("t.ll", "; RUN: opt -a\n; END.\n; RUN: opt -b", ["opt -a"]),
        (
            "t.ll",
            "; DEFINE: %{p} = a\n; DEFINE: %{run} = opt \\\n; DEFINE: -passes=%{p}\n; RUN: %{run}\n"
            "; REDEFINE: %{p} = b\n; RUN: %{run}",
            ["opt -passes=a", "opt -passes=b"],
        ),
        ("t.ll", "; the old test had RUN: opt -dce", []),
        ("t.ll", '@s = constant [9 x i8] c"RUN: opt -dce"', []),
        ("notes.txt", "Write RUN: opt -dce at the top", []),
        ("README.md", "```llvm\n; RUN: opt -dce\n```", []),
        ("gen.py", 'test = """\n# RUN: opt -dce\n"""\nx = "; RUN: opt -dce"', []),
        ("gen.cpp", 'auto s = R"(\n// RUN: opt -dce\n)";', []),
    ],
)
def test_finds(path, text, found):
    assert commands(path, text) == found


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("; RUN: not opt\n; RUN: not --crash opt\n; RUN: opt", "expects_failure", [True, True, False]),
        ("; RUN: opt\n; XFAIL: *", "failing_test", [True]),
        ("; RUN: opt\n; XFAIL: target={{.*}}", "failing_test", [False]),
        ("; REQUIRES: asserts, llvm-64-bits\n; RUN: opt", "guarded", [False]),
        ("; RUN: %opt\n; RUN: opt %load\n; RUN: opt %s -o %t1 %S/x", "extensible", [True, True, False]),
        ("; RUN: opt", "test", [True]),
        (
            "; RUN: opt %s\n; RUN: not opt <%s\n; RUN: opt %t\n; RUN: cat %s | opt\n; RUN: opt %s.bc\n"
            '; target triple = "no"\ntarget triple = "arm"',
            "input",
            [Input("arm", False), Input("arm", False), None, None, None],
        ),
        ("; RUN: opt %s\nload i8, ptr %p, !tbaa !0", "input", [Input("", True)]),
        ("; RUN: opt %s\ndeclare void @f(ptr noalias)", "input", [Input("", True)]),
    ],
)
def test_context(text, field, expected):
    assert contexts("t.ll", text, field) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("; RUN: opt -licm %s -dce|x", "; RUN: opt -passes='loop(licm),dce' %s|x"),
        (
            "; RUN: opt -mem2reg \\\r\n; RUN:   -dce \\\r\n; RUN:   | x\r\n",
            "; RUN: opt -passes=mem2reg,dce \\\r\n; RUN:   | x\r\n",
        ),
        ("; RUN: opt -mem2reg \\\n; RUN:   -dce\n; RUN: x", "; RUN: opt -passes=mem2reg,dce\n; RUN: x"),
        ("; RUN: opt -mem2reg \\\n; RUN:   -dce -S", "; RUN: opt -passes=mem2reg,dce \\\n; RUN:   -S"),
        (
            "; RUN: opt -mem2reg \\\n; why\n; RUN: -dce -S",
            "; RUN: opt -passes=mem2reg,dce \\\n; why\n; RUN: -S",
        ),
        ("; RUN: opt -passes=a,\\\n; RUN:licm", "; RUN: opt -passes='a,\\\n; RUN:loop(licm)'"),
        ("; RUN: opt -passes=licm,%more", '; RUN: opt -passes="loop(licm),%more"'),
        ("; DEFINE: %{f} = -licm\n; RUN: opt %{f}", "; DEFINE: %{f} = -passes='loop(licm)'\n; RUN: opt %{f}"),
    ],
)
def test_writes(before, after):
    assert fixed("t.ll", before) == after


def test_a_test_for_some_releases_is_judged_for_those():
    assert reach("t.ll", "; REQUIRES: llvm-14-plus\n; RUN: opt") == [[17, 22]]


def test_a_command_inside_a_condition_is_listed_and_not_judged():
    (site,) = sites("t.ll", "; RUN: %if x %{true && opt -dce %s%}")
    assert (site.command.context.guarded, site.gaps[0].reason) == (True, "commands inside `%if` are not read")


def test_a_pipeline_over_two_lines_keeps_both():
    text = "; RUN: opt -passes='a,\\\n; RUN:b-c'"
    assert fixed("t.ll", text, [Splice(1, Span(8, 13), "a,bc")]) == text.replace("b-c", "bc")


def test_stderr_is_merged_before_the_pipe():
    assert (
        fixed("t.ll", "; RUN: opt < %s \\\n; RUN: | x", [MergeStderr()])
        == "; RUN: opt < %s 2>&1 \\\n; RUN: | x"
    )


def test_a_definition_with_another_use_is_left():
    with pytest.raises(Unwritable, match="is printed"):
        fixed("t.ll", "; DEFINE: %{f} = -dce\n; RUN: opt %{f}\n; RUN: echo %{f}")


SCRAPS = """-dce -o %s %t %t1 %S/x %x %% < > >> 2> 2>&1 | || ; 'a<b>' '=a<b>' =a<b> "a|b" '' '%s' = A= 12 x
    opt llc not FileCheck --check-prefix=OPT %opt mlir-opt env"""
FRAGMENTS = [*[" "] * 12, *SCRAPS.split(), " | ", " < %s"]


@settings(max_examples=2000)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=9).map("".join), st.sampled_from(["", "not "]))
def test_the_short_cut_for_ordinary_lines_agrees_with_the_shell(rest, lead):
    # A backslash in front of the name changes nothing but the way that the line is read.
    quick, full = (sites("t.ll", f"; RUN: {lead}{name} {rest}") for name in ("opt", "\\opt"))
    assert [site.command for site in quick] == [site.command for site in full]


WORDS = """-dce -S -o %s %t %t.opt.bc %x '%t.a' '%s' "%S/a" -passes='a<b>' < <%s > 2>&1 2>
    - opt llc %opt A=1 'a|b' 'a b' 's/a/b/' ; && %if %{ %} %%
    --check-prefix=OPT -check-prefix=%x --lto-newpm-passes=a -convert-a-to-b -mem2reg"""
PROGRAMS = ["opt", "opt", "not opt", "FileCheck", "llvm-dis", "sed", "cat", "count", "llc", "not", ""]
STAGES = st.builds(
    "{} {}".format,
    st.sampled_from(PROGRAMS),
    st.lists(st.sampled_from(WORDS.split()), max_size=4).map(" ".join),
)


@settings(max_examples=1500)
@given(st.lists(STAGES, min_size=1, max_size=3).map(" | ".join))
def test_the_short_cut_for_pipes_agrees_with_the_evaluator(line):
    assert plain_lines.read(line) in (None, plain_tests._by_evaluator(line, ()))


@pytest.mark.parametrize(
    ("line", "count"),
    [
        (" sed 's/A/4/g' %s | not opt -S 2>&1 | FileCheck -check-prefix=OPT %s", 1),
        (" opt < %s -profile-file='%t.data' | opt -passes='print<loops>' | grep 'a b'", 2),
        (" llvm-dis %t.4.opt.bc -o - | FileCheck %s --check-prefixes=A,%more", 0),
    ],
)
def test_the_short_cut_takes_the_usual_pipes(line, count):
    assert len(plain_lines.read(line)) == count


def test_a_wrapper_is_found_after_opt_in_a_pipe():
    found, _ = plain_tests.sites("", [Directive("RUN", " opt -S %s | tidy -dce", ())], ("tidy",), None)
    assert [site.command.words[0] for site in found] == ["opt", "tidy"]


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("t.ll", "; RUN: opt -dce # x", ["opt -dce # x"]),
        ("t.ll", "; RUN: %if x %{true && false%} | opt -dce", ["opt -dce"]),
        ("gen.sh", "cat > t.ll <<EOF\n; RUN: opt -dce %s\nEOF\n# RUN: opt -S", ["opt -S"]),
    ],
)
def test_lines_are_read_as_lit_reads_them(path, text, found):
    assert commands(path, text) == found
