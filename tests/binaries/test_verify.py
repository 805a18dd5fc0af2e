import pytest

from pipelint.binaries.binary import Opt, sample
from pipelint.binaries.harmless import Unverifiable, arguments
from pipelint.binaries.respelling import respelt
from pipelint.binaries.verify import Binaries, Verification
from pipelint.llvm.catalog.library import Library, shipped
from pipelint.llvm.command.reading import read
from pipelint.model import HOLE, Command, Release, Tool
from pipelint.project.settings import Settings
from pipelint.project.source import scan

LIBRARY = Library()


def given(line, plugins=()):
    command = Command(Tool.OPT, ("opt", *line.replace("?", HOLE).split()))
    return " ".join(arguments(read(command, shipped(Release(17)), LIBRARY), plugins, "--to-plugin"))


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("-S in.ll -o out.ll --passes default<O2>", "-passes=default<O2>"),
        ("? -o ? -disable-output -inline-threshold=5 -mtriple=arm--", "-inline-threshold=5 -mtriple=arm--"),
        ("-pass-remarks-output=/a -info-output-file /b -time-passes -pass-remarks=.*", "-pass-remarks=.*"),
    ],
)
def test_inputs_and_outputs_are_left_out(line, kept):
    assert given(line) == kept


@pytest.mark.parametrize(
    "line",
    [
        "@flags",
        "in.ll ?",
        "-inline-threshold=?",
        "-load=x.so",
        "-load-pass-plugin x.so",
        "-x86-lvi-load-opt-plugin=x.so",
        "-exec-on-ir-change=true",
        "-lowertypetests-write-summary=out",
        "-mtriple=/a",
        "-mtriple=..",
        "-passes=memprof-use<profile-filename=/a>",
        "-passes=insert-gcov-profiling",
        "-passes=dce,dot-cfg",
        "-an-option-of-a-fork",
    ],
)
def test_what_may_reach_outside_is_not_run(line):
    with pytest.raises(Unverifiable):
        given(line)


def test_only_a_plugin_that_the_user_names_is_loaded():
    assert (
        given("-load-pass-plugin=theirs.so -passes=x", ["/mine.so"]) == "-load-pass-plugin=/mine.so -passes=x"
    )
    assert given("-passes=dce", ["/mine.so"]) == "-passes=dce"


def test_respelling_undoes_renames_alone():
    new = [
        "-aa-pipeline=tbaa",
        "-p=instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate),simplifycfg<keep-loops>",
    ]
    old = ["-aa-pipeline=type-based-aa", "-passes=instcombine,loop(rotate),simplify-cfg<keep-loops>"]
    assert respelt(new, shipped(Release(9)), shipped(Release(22))) == old


@pytest.fixture
def verdict(real):
    def judge(old, new, origin, target, module=None):
        sides, said = [Binaries("--side", Opt(real("opt", release))) for release in (origin, target)], []
        verification = Verification(*sides, Release.parse(str(origin)), lambda _, told: said.append(told))
        text = f"; RUN: opt {old} %s\n{module}" if module else f"opt {old} a.ll\n"
        source = scan("a.ll" if module else "a.sh", text, Settings(LIBRARY, (Release(target),)))
        before = source.sites[0].command
        after = before._replace(words=("opt", *new.split(), before.words[-1]))
        return verification.objection(source, set(), before, after, source.path) or said[0]

    return judge


@pytest.mark.parametrize(
    ("old", "new", "origin", "target", "outcome"),
    [
        ("-mem2reg", "-passes=mem2reg", 13, 13, "same output from opt 13 (on samples)"),
        ("-lowerinvoke", "-passes=lowerinvoke", 13, 13, "in which it finds nothing to do"),
        ("-mem2reg -instcombine -licm", "-passes=loop(licm),mem2reg", 13, 13, "differs"),
        ("-mem2reg", "-passes=dce", 13, 13, "differs: on opt 13, the old command gives"),
        ("-mem2reg", "-passes=dce", 13, 22, "differs: on opt 13, the old command gives"),
        ("-inline -mem2reg", "-passes=inline", 13, 22, "differs"),
        ("-instcombine", "-passes=instcombine<no-verify-fixpoint>", 13, 22, "both commands on opt 13"),
        ("-passes=instcombine", "-passes=instcombine<no-verify-fixpoint>", 17, 22, "only names change"),
        ("-mem2reg -simplifycfg", "-passes=mem2reg,simplifycfg", 3.9, 22, "same output"),
        ("-basicaa -gvn -instcombine", "-passes=gvn,instcombine<no-verify-fixpoint>", 8, 22, "both commands"),
        ("-indvars -licm", "-passes=indvars,licm", 13, 22, "differs: opt 22 fails on the new command"),
        ("-passes=licm,globaldce", "-passes=dce", 13, 22, "cannot be verified: opt 13 fails on the old"),
        ("-enable-new-pm=0 -analyze -loops", "-passes=print<loops>", 13, 13, "same output"),
        ("-enable-new-pm=0 -analyze -loops", "-passes=print<domtree>", 13, 13, "the old command prints"),
    ],
)
def test_verdicts(verdict, old, new, origin, target, outcome):
    assert outcome in verdict(old, new, origin, target)


def test_a_test_is_tried_on_its_own_input(verdict):
    assert "(on the test's input)" in verdict("-mem2reg", "-passes=dce", 13, 13, "declare void @f()\n")
    assert "differs" in verdict("-mem2reg", "-passes=dce", 13, 13, sample("unoptimized").decode())


def test_input_that_the_target_cannot_parse_reaches_it_as_bitcode(verdict):
    module = (
        "define void @f(i32* %p) {\n call void @g(i32* byval %p)\n ret void\n}\ndeclare void @g(i32* byval)\n"
    )
    assert verdict("-dce", "-passes=dce", 3.9, 22, module).startswith("same output")


def test_respelling_writes_out_adaptors_that_the_source_does_not_infer():
    words = respelt(["-passes=inline,sroa"], shipped(Release(8)), shipped(Release(22)))
    assert words == ["-passes=cgscc(inline,function(sroa))"]
