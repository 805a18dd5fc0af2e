import pytest

from pipelint import judge
from pipelint.binaries.binary import Opt, sample
from pipelint.dialect.rule import MOST_REPORTS
from pipelint.llvm.catalog.library import Library
from pipelint.model import HOLE, Command, Context, Input, Tool
from tests.commands import LIBRARY, check, command, found, release, spelt

MESSAGES = [
    (22, "opt '-passes=rotate,simplify-cfg,poison-checking,repeat<2>(sroa)'"),
    (13, "opt -passes=kcfi,lower-switch"),
    (22, "opt '-passes=simplifycgf,O2,-dce,loop-unswitch,zzz,require<domtre>'"),
    (22, "opt -passes=instcombine,strip"),
    (22, "opt '-passes=globaldce,loop(indvars),require<loops>,nonsense'"),
    (22, "opt -passes=indvars,licm"),
    (
        22,
        "opt '-passes=sroa<modify-cfg;preserve-cfg>,dce<x>,gvn<pre=1>'",
    ),
    (22, "opt '-passes=early-cse<;memssa>,loop-unroll<full-unroll-max>'"),
    (22, "opt '-passes=default,devirt<x>(inline),function<no-rerun>(dce)'"),
    (23, "opt '-passes=default<Oz>'"),
    (22, "opt '-passes=loops,require<gvn>,tbaa'"),
    (22, "opt -mem2reg -licm -O2"),
    (22, "opt -bb-vectorize -winehprepare -analyze"),
    (12, "opt -basicaa -sroa -passes=dce -passes=gvn"),
    (22, "opt -aa-pipeline=type-based-aa,basic,default -passes=gvn"),
    (17, "opt -load p.so -greet"),
    (22, "opt -O2 '-passes-ep-peephole=indvars,globaldce'"),
]


def test_messages(snapshot):
    lines = []
    for name, line in MESSAGES:
        lines.append(f"{name}: {line}")
        for p in check(line, name, test=True):
            word = command(line).words[p.word]
            lines.append(f"  {p.rule} at {word[slice(*p.span)] if p.span else word}: {p.message}")
            lines += [f"    {text}" for text in (*p.notes, p.help)]
    assert "\n".join(lines) == snapshot


@pytest.mark.parametrize(
    ("line", "context"),
    [
        ("opt '-passes=function($),$'", {}),
        ("opt -passes=$,globaldce,licm", {}),
        ("opt '-passes=gvn<$>'", {}),
        ("opt -load-pass-plugin p.so '-passes=mine,print<mine>,mine(x)'", {}),
        ("opt $ -passes=mine in.ll", {}),
        ("opt $ -passes=mine", {"piped": True}),
        ("opt -passes=mine", {"extensible": True}),
        ("opt -passes=simplify-cfg", {"guarded": True}),
        ("opt -passes=nonsense", {"expects_failure": True}),
        ("opt -passes=dce -debug-only=dce -debug -fork-option", {}),
        ("opt -passes=amdgpu-promote-alloca", {}),
        ("opt '-passes=polly-prepare,scop(polly-opt-isl)' -polly", {}),
        ("opt -codegenprepare -dce", {}),
        ("opt -load-pass-plugin p.so -O2 -plugin-switch", {}),
        ("opt -o -dce -passes=dce", {}),
        ("opt-12 -basic-aa -licm", {}),
        ("opt -passes=globaldce,instcombine,sroa", {"test": True}),
    ],
)
def test_what_cannot_be_known_or_is_meant_is_not_reported(line, context):
    assert found(line, 22, **context) == []


WHOLE_COMMANDS = [
    (13, "-analyze -loops", "mixed-flags"),
    (13, "-analyze -loops -enable-new-pm=0", None),
    (13, "-analyze -codegenprepare", None),
    ("3.9", "-analyze -passes=dce", None),
    ("3.9", "-analyze -loops -disable-output", "mixed-flags"),
    (13, "-O2 -O2", "repeated-passes"),
    (13, "-passes=dce -aa-pipeline=tbaa -aa-pipeline=tbaa", "repeated-passes"),
    (17, "-O2 -O2", None),
    (13, "-p dce", "unavailable-option"),
    (13, "-p -dce", None),
    (15, "-p -dce", "unavailable-option"),
    (17, "-passes=dce -p", "unavailable-option"),
    (13, "-O2 -aa-pipeline=nonsense", None),
    (15, "-O2 -aa-pipeline=nonsense", "bad-aa-pipeline"),
    (13, "-O2 -enable-new-pm=0 -passes-ep-peephole=nonsense", None),
    (17, "-O2 -passes-ep-peephole=nonsense -passes-ep-peephole=dce", None),
    (17, "-O2 -passes-ep-peephole=dce,licm", "needs-memoryssa"),
    (17, "-O2 -passes-ep-late-loop-optimizations=licm", "needs-memoryssa"),
    (17, "-passes=dce -passes-ep-peephole=dce,licm", None),
]


@pytest.mark.parametrize(("name", "flags", "rule"), WHOLE_COMMANDS)
def test_whole_commands(name, flags, rule):
    errors = [problem.rule for problem in check(f"opt {flags}", name) if problem.severity == "error"]
    assert errors == ([rule] if rule else [])


@pytest.mark.parametrize(("name", "flags", "rule"), WHOLE_COMMANDS)
def test_the_real_opt_agrees_on_whole_commands(real, name, flags, rule):
    ran = Opt(real("opt", name)).run(
        "-",
        "-mtriple=x86_64-linux",
        *flags.split(),
        module=sample("nests" if rule == "needs-memoryssa" else "loop"),
    )
    assert bool(ran.code) == bool(rule)


def test_names_are_still_told_after_hundreds_of_unknown_ones():
    names = ",".join(f"zz{number}" for number in range(400))
    assert "removed in LLVM 20" in check(f"opt -passes={names},tlshoist", 22)[-1].message


def test_a_part_that_is_not_known_is_shown_as_dots():
    (problem,) = check("opt '-passes=globaldce,gvn<$>,dce'", 22)
    assert problem.help == "for one walk, write `function(gvn<...>,dce)`"


def test_a_flood_of_commas_is_one_finding():
    assert found(f"opt -passes={',' * 60_000}", 22) == ["syntax"]


def test_an_error_in_a_test_that_is_known_to_fail_is_a_warning():
    assert [problem.severity for problem in check("opt -dce", 22, failing_test=True)] == ["warning"]


@pytest.mark.parametrize(
    ("line", "clean"),
    [
        ("opt -passes=dce", True),
        ("opt -dce", False),
        ("opt -passes=dfsan", False),
        ("opt -passes=nvvm-reflect", False),
    ],
)
def test_a_command_is_clean_only_if_no_input_could_show_a_fault(line, clean):
    assert judge.is_clean((release(22),), LIBRARY, command(line)) is clean


def test_one_unknown_word_is_taken_for_the_input():
    assert found("opt -passes=nonsense $ -o $", 22) == ["unknown-pass"]


def test_the_triple_comes_from_the_input_unless_a_flag_sets_it():
    line = "opt -passes=amdgpu-promote-alloca"
    assert found(line, 22, input=Input("", False)) == ["wrong-target"]
    assert found(line, 22, input=Input("r600--", False)) == []
    assert found(f"{line} -mtriple amdgcn", 22, input=Input("x86_64", False)) == []
    assert found("opt -passes=dfsan", 22, input=Input("", False)) == ["may-abort"]


def test_a_near_miss_of_the_projects_own_pass_is_a_warning():
    (problem,) = check(
        "opt -load-pass-plugin p.so -passes=count-blokcs", 22, library=Library(declared=["count-blocks"])
    )
    assert (problem.severity, problem.help) == ("warning", "did you mean `count-blocks`?")


@pytest.mark.parametrize(
    ("line", "fails_on", "spelling"),
    [
        ("opt -mem2reg", "16-22", "opt -passes=mem2reg"),
        ("opt -passes=globaldce,sroa", "11", "opt -passes='globaldce,function(sroa)'"),
        ("opt -passes=simplify-cfg", "13-22", "opt -passes=simplifycfg"),
        ("opt -globaldce -dce", "16-22", "opt -passes='globaldce,function(dce)'"),
        ("opt -passes=loweratomic", "19-22", None),
    ],
)
def test_a_range_says_where_it_fails_and_what_suits_all(line, fails_on, spelling):
    (problem,) = check(line, 11, 22)
    assert problem.message.endswith(f"(fails on {fails_on})")
    assert (problem.rewrite and spelt(command(line), problem.rewrite)) == spelling


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ld.lld --lto-newpm-passes=simplify-cfg", ["unknown-pass"]),
        ("ld.lld --lto-newpm-passes simplify-cfg", ["unknown-pass"]),
        ("ld.lld --load-pass-plugin=p.so --lto-newpm-passes=mine", []),
        ("clang -Wl,--gc-sections,--lto-newpm-passes=simplify-cfg,--no-undefined", ["unknown-pass"]),
        ("clang -Wl,--lto-newpm-passes=sroa,gvn", ["cut-pipeline"]),
        ("clang -Xlinker --lto-newpm-passes=sroa,gvn", []),
        ("clang -Wl,--lto-aa-pipeline=basicaa", ["bad-aa-pipeline"]),
        ("llvm-lto2 run --opt-pipeline=sroa,globaldce", ["wrong-level"]),
        ("llc -passes=machine-cse,nonsense -O2", ["unknown-pass"]),
        ("rustc -C 'passes=sroa simplify-cfg'", ["unknown-pass"]),
        ("rustc -Cpasses=list", []),
    ],
)
def test_other_carriers(line, expected):
    assert found(line, 22) == expected


def test_the_arguments_that_12_dropped():
    call = Command(Tool.PIPELINE, ("sroa", HOLE, HOLE), Context())
    assert judge.check(call, (release(11),), LIBRARY) == ()
    first, second = judge.check(call, (release(12),), LIBRARY)
    assert "VerifyEachPass" in first.message
    assert "DebugLogging" in second.message
    assert spelt(call, first.rewrite) == "sroa"


class TestWarningsAreTrue:
    @pytest.fixture
    def opt(self, real):
        return Opt(real("opt", 22))

    def ran(self, opt, text, *words):
        return opt.pipeline(text, "-debug-pass-manager", *words, module=sample("memory")).log

    def test_separate_walks(self, opt):
        def interleaved(text):
            log = self.ran(opt, text)
            return log.index("Running pass: DCEPass") < log.rindex("Running pass: SROAPass")

        assert not interleaved("globaldce,sroa,dce")
        assert interleaved("globaldce,function(sroa,dce)")

    def test_drops_memoryssa(self, opt):
        assert (
            "does not preserve MemorySSA"
            in opt.pipeline("loop-mssa(loop-unroll-full)", module=sample("nests")).log
        )

    def test_unused_extension_point(self, opt):
        assert "NoOpFunctionPass" not in self.ran(opt, "sroa", "-passes-ep-peephole=no-op-function")
        assert "NoOpFunctionPass" in self.ran(opt, "default<O2>", "-passes-ep-peephole=no-op-function")

    def test_overridden_passes(self, opt):
        assert "SROAPass" not in self.ran(opt, "sroa", "-passes=dce")

    def test_unknown_print_pass(self, opt):
        assert "IR Dump" not in self.ran(opt, "gvn", "-print-after=GVNPass")
        assert "IR Dump" in self.ran(opt, "gvn", "-print-after=gvn")

    def test_instcombine_fixpoint(self, opt):
        one_run_too_few = "max-iterations=0"
        assert opt.pipeline(f"instcombine<{one_run_too_few}>", module=sample("memory")).code
        assert not opt.pipeline(
            f"instcombine<{one_run_too_few};no-verify-fixpoint>", module=sample("memory")
        ).code

    def test_dropped_passes(self, real):
        opt = Opt(real("opt", "3.9"))
        assert (
            b"alloca"
            in opt.run(
                "-S",
                "-mem2reg",
                "-passes=dce",
                module=b"define i8 @f() {\n%a = alloca i8\n%v = load i8, i8* %a\nret i8 %v\n}",
            ).out
        )
        assert "GlobalDCE" not in self.ran(opt, "module(globaldce,dce")


def test_one_rule_reports_only_so_much_of_one_command():
    problems = check(f"opt '-passes=gvn<{'x;' * 2000}>'", 22)
    assert len(problems) == MOST_REPORTS
    assert "not shown" in problems[-1].notes[0]
