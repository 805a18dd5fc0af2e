import shlex

import pytest

from pipelint import judge
from pipelint.binaries.binary import Opt, sample
from pipelint.llvm.catalog.library import shipped
from pipelint.model import Input, MergeStderr
from tests.commands import LIBRARY, command, migrated, release, spelt
from tools.fuzz import Generator

PLAIN = {"test": True, "input": Input("", alias_metadata=False)}

FLAGS = [
    # order and batching
    (14, 22, "-mem2reg -dce", "-passes=mem2reg,dce", "safe"),
    (14, 22, "--mem2reg -S --globaldce", "--passes='function(mem2reg),globaldce' -S", "safe"),
    (13, 13, "-licm", "-passes=licm", "safe"),
    (13, 13, "-sroa -licm", "-passes='sroa,loop(licm)'", "safe"),
    (13, 22, "-sroa -licm", "-passes='sroa,loop-mssa(licm)'", "safe"),
    (13, 22, "-loop-rotate -indvars", "-passes='loop(loop-rotate),indvars'", "safe"),
    (12, 22, "-loop-rotate -indvars", "-passes=loop-rotate,indvars", "safe"),
    (12, 22, "-loop-rotate -licm", "-passes='loop-mssa(loop-rotate,licm)'", "safe"),
    (12, 22, "-licm -loop-interchange", "-passes='loop-mssa(licm),loop-interchange'", "safe"),
    (12, 22, "-inline -sroa -gvn", "-passes='inline,function(sroa,gvn)'", "safe"),
    (13, 22, "-inline -sroa -gvn", "-passes='cgscc(inline),function(sroa,gvn)'", "safe"),
    (13, 22, "-inject-tli-mappings -dce", "-passes='function(inject-tli-mappings),dce'", "safe"),
    (13, 22, "-sroa -verify", "-passes=sroa,verify", "safe"),
    # levels
    (11, 22, "-O2", "-O2", "same"),
    (11, 22, "-globalopt -O2 -globaldce", "-passes='globalopt,default<O2>,globaldce'", "safe"),
    (11, 22, "-O3 -O1", "-passes='default<O1>,default<O3>'", "safe"),
    (13, 22, "-dce -O2", "-aa-pipeline=basic-aa -passes='default<O2>,dce'", "safe"),
    (13, 22, "-O2 -passes=dce", "-passes='function(dce),default<O2>'", "safe"),
    (8, 22, "-O2 -sroa -passes=dce", "-passes=dce", "safe"),
    (None, 22, "-sroa -passes=dce", "-sroa -passes=dce", "left"),
    (15, 22, "-O2 -O2", "-O2 -O2", "same"),
    (12, 22, "-O2 -passes=", "-O2 -passes=", "left"),
    (12, 22, "-O2 -passes=$,dce", "-passes='$,dce,default<O2>'", "unsafe"),
    (8, 23, "-Os -dce", "-passes='default<O2>,dce'", "unsafe"),
    (13, 23, "-Oz -passes=globaldce", "-passes='globaldce,default<O2>'", "unsafe"),
    # extension points
    (10, 22, "-passes-ep-optimizer-last=dce,sroa", "-passes-ep-optimizer-last=dce,sroa", "same"),
    (
        10,
        22,
        "-passes-ep-optimizer-last=verify,dce",
        "-passes-ep-optimizer-last='function(verify,dce)'",
        "safe",
    ),
    (13, 22, "-O2 -passes-ep-peephole=dce,licm", "-O2 -passes-ep-peephole='dce,loop-mssa(licm)'", "safe"),
    (13, 22, "-O2 -passes-ep-loop-optimizer-end=licm", "-O2 -passes-ep-loop-optimizer-end=licm", "left"),
    (
        12,
        22,
        "-O2 -dce -passes-ep-peephole=dce",
        "-passes='default<O2>,dce' -passes-ep-peephole=dce",
        "unsafe",
    ),
    # the two meanings of -p
    (8, 22, "-O2 -p", "-O2 -print-after-all", "unsafe"),
    (None, 22, "-p -dce", "-print-after-all -passes=dce", "unsafe"),
    (8, 22, "-dce -p $", "-dce -p $", "left"),
    (8, 22, "-p lowerswitch", "-p lower-switch", "safe"),
    (None, 15, "-p dce", "-passes dce", "safe"),
    # analyses
    (12, 14, "-analyze -loops -disable-output", "-passes='print<loops>' -disable-output", "safe"),
    (13, 22, "-domtree -targetlibinfo", "-passes='require<domtree>,require<target-lib-info>'", "safe"),
    (8, 22, "-basicaa -tbaa -gvn", "-passes=gvn", "safe"),
    (13, 22, "-scev-aa -gvn", "-aa-pipeline=basic-aa,scev-aa -passes=gvn", "safe"),
    (13, 22, "-globals-aa -gvn", "-passes='require<globals-aa>,gvn'", "safe"),
    (8, 22, "-disable-basicaa -gvn", "-aa-pipeline= -passes=gvn", "safe"),
    (13, 22, "-aa-pipeline=scev-aa -gvn", "-passes=gvn", "safe"),
    (13, 22, "-loop-versioning -gvn", "-aa-pipeline=basic-aa -passes=loop-versioning,gvn", "safe"),
    (13, 22, "-cfl-steens-aa -gvn", "-cfl-steens-aa -gvn", "left"),
    (8, 22, "-analyze -loop-accesses", "-disable-output -passes='print<access-info>'", "safe"),
    # names
    (12, 22, "-loop-flatten -indvars", "-passes='function(loop(loop-flatten,indvars))'", "safe"),
    (8, 22, "-functionattrs -lowerswitch", "-passes=function-attrs,lower-switch", "safe"),
    (13, 22, "-early-cse-memssa", "-passes='early-cse<memssa>'", "safe"),
    (8, 22, "-loop-unswitch", "-passes='simple-loop-unswitch<nontrivial>'", "unsafe"),
    (8, 22, "-tsan", "-passes=tsan-module,tsan", "safe"),
    (13, 22, "-loop-reroll -dce", "-loop-reroll -dce", "left"),
    (8, 22, "-lcssa-verification -lcssa", "-passes=no-op-function,lcssa", "safe"),
    (8, 15, "-asan -asan-module", "-passes=asan-module", "unsafe"),
    (
        12,
        22,
        "-lowerswitch -print-after=lowerswitch",
        "-passes=lower-switch -print-after=lower-switch",
        "safe",
    ),
    (
        8,
        12,
        "-functionattrs -print-before=functionattrs",
        "-function-attrs -print-before=function-attrs",
        "safe",
    ),
    # the legacy manager
    (
        12,
        22,
        "-globalopt -codegenprepare",
        "-passes='require<profile-summary>,globalopt,codegenprepare'",
        "safe",
    ),
    (8, 12, "-basicaa -functionattrs", "-basic-aa -function-attrs", "safe"),
    (13, 22, "-codegenprepare -dce", "-codegenprepare -dce", "same"),
    (13, 22, "-winehprepare -enable-new-pm=0", "-win-eh-prepare", "safe"),
    (13, 16, "-enable-new-pm=0 -dce", "-passes=dce", "safe"),
    (13, 16, "-enable-new-pm=0 -O2", "-O2", "safe"),
    # options
    (12, 22, "-dce -verify-each", "-passes=dce -verify-each", "safe"),
    (12, 22, "-dce -debug-pass=Structure", "-passes=dce -debug-pass-manager", "unsafe"),
    (13, 22, "-scalarizer -scalarize-load-store", "-passes='scalarizer<load-store>'", "safe"),
    (17, 22, "-passes=dce -instcombine-infinite-loop-threshold 5", "-passes=dce", "unsafe"),
    (13, 22, "-dce -enable-mssa-loop-dependency=true", "-passes=dce", "safe"),
    (13, 22, "-dce -enable-mssa-loop-dependency=false", "-passes=dce", "unsafe"),
    (13, 22, "-dce -licm-n2-threshold=2", "-dce -licm-n2-threshold=2", "left"),
    (
        14,
        22,
        "-passes=default<O1>,scalarizer -scalarize-load-store",
        "-passes='default<O1>,scalarizer<load-store>'",
        "unsafe",
    ),
    # what cannot be seen
    (12, 22, "-load p.so -normalize", "-load-pass-plugin p.so -passes=normalize", "unsafe"),
    (12, 22, "-load p.so -greet -O2", "-load p.so -greet -O2", "left"),
    (13, 22, "-enable-new-pm=$ -dce", "-passes=dce", "unsafe"),
    (12, 22, "-load p.so -dce -greet", "-load-pass-plugin p.so -passes=dce,greet", "unsafe"),
    (12, 22, "-dce $", "-passes=dce $", "safe"),
    (12, 22, "-dce $ in.ll", "-passes=dce $ in.ll", "unsafe"),
    (12, 22, "-dce -fork-pass", "-passes=dce -fork-pass", "unsafe"),
]

PIPELINES = [
    ("3.8", 11, "no-op-module,instcombine,sroa", "no-op-module,function(instcombine,sroa)", "safe"),
    ("3.8", 22, "no-op-module,instcombine,sroa", "no-op-module,function(instcombine,sroa)", "safe"),
    (None, 22, "no-op-module,instcombine,sroa", "no-op-module,instcombine,sroa", "same"),
    ("3.8", 22, "function(sroa);function(adce)", "function(sroa),function(adce)", "safe"),
    (
        11,
        22,
        "simplify-cfg,loop(rotate,simplify-cfg)",
        "simplifycfg,loop(loop-rotate,loop-simplifycfg)",
        "safe",
    ),
    (None, 22, "simplify-cfg<no-keep-loops>", "simplifycfg<no-keep-loops>", "safe"),
    (13, 22, "indvars,licm", "loop-mssa(indvars,licm)", "safe"),
    (13, 22, "licm", "licm", "same"),
    (13, 22, "loop(licm,loop-unroll-full)", "loop-mssa(licm),loop(loop-unroll-full)", "unsafe"),
    (10, 22, "sroa,loop(irce)", "sroa,irce", "safe"),
    (10, 22, "loop(irce,indvars)", "function(irce,loop(indvars))", "unsafe"),
    (12, 22, "loop-flatten,indvars", "loop(loop-flatten),indvars", "safe"),
    (14, 22, "function(coro-early)", "coro-early", "safe"),
    (17, 22, "function(repeat<2>(sroa,gvn))", "function(sroa,gvn,sroa,gvn)", "safe"),
    (17, 22, "repeat<1000>(globaldce)", "repeat<1000>(globaldce)", "left"),
    (13, 22, "require<asan-globals-md>,asan-module,function(asan)", "asan", "unsafe"),
    (
        17,
        22,
        "function-attrs<skip-non-recursive>",
        "function-attrs<skip-non-recursive-function-attrs>",
        "safe",
    ),
    (17, 22, "instcombine<no-use-loop-info>", "instcombine", "safe"),
    (22, 23, "default<Oz>", "default<O2>", "unsafe"),
    (17, 22, "lowerswitch,loop-reroll", "lowerswitch,loop-reroll", "left"),
    (None, 22, "sroa, gvn,", "sroa,gvn", "safe"),
    (None, 22, "sroa,globaldce", "function(sroa),globaldce", "unsafe"),
    (None, 22, "$,simplify-cfg,loop(licm)", "$,simplifycfg,loop-mssa(licm)", "safe"),
    (13, 22, "loop($,licm)", "loop-mssa($,licm)", "unsafe"),
    (11, 22, "simplify-cfg<$>", "simplifycfg<$>", "safe"),
    (14, 15, "asan-module,function(asan)", "asan-module", "unsafe"),
    (None, 22, "function($,loop(licm))", "function($,loop-mssa(licm))", "safe"),
]


@pytest.mark.parametrize(("source", "target", "old", "new", "outcome"), FLAGS)
def test_flags(source, target, old, new, outcome):
    assert migrated(f"opt {old}", source, target, **PLAIN) == (f"opt {new}", outcome)
    assert migrated(f"opt {new}", source, target, **PLAIN)[0] == f"opt {new}"


@pytest.mark.parametrize(("source", "target", "old", "new", "outcome"), PIPELINES)
def test_pipelines(source, target, old, new, outcome):
    line, result = migrated(f"opt '-passes={old}'", source, target, **PLAIN)
    assert (shlex.split(line)[1], result) == (f"-passes={new}", outcome)
    assert migrated(line, source, target, **PLAIN)[0] == line


def test_alias_analyses_are_written_only_where_they_can_matter():
    assert migrated("opt -sroa -gvn", 14, 17)[0] == "opt -aa-pipeline=basic-aa -passes=sroa,gvn"
    assert migrated("opt -sroa -dce", 14, 17)[0] == "opt -passes=sroa,dce"
    assert "-aa-pipeline" in migrated("opt -gvn", 14, 17, input=Input("", alias_metadata=True))[0]
    assert "-aa-pipeline" in migrated("opt -gvn", 14, 17, input=Input("amdgcn--", alias_metadata=False))[0]


def test_instcombine_is_pinned_when_crossing_18_outside_tests():
    pinned = "opt -passes='instcombine<no-verify-fixpoint>'"
    assert migrated("opt -passes=instcombine", 17, 18) == (pinned, "safe")
    assert migrated("opt -passes=instcombine", 18, 22)[1] == "same"
    assert migrated("opt -passes=instcombine", 17, 18, test=True)[1] == "same"
    assert migrated(pinned, 17, 18)[1] == "same"


def test_a_changed_default_is_mentioned():
    _, (remark,) = judge.migrate(
        command("opt -passes=instcombine", test=True), release(17), release(18), LIBRARY
    )
    assert "max-iterations=1000" in remark.message


def test_a_name_that_stays_and_means_something_else_is_mentioned():
    rewrite, (remark,) = judge.migrate(command("opt -passes=msan"), release(13), release(22), LIBRARY)
    assert (rewrite, remark.severity) == (None, "warning")
    assert "has become a module pass" in remark.message


def test_repeats_are_written_out_only_up_to_a_total():
    one = "repeat<16>(repeat<16>(repeat<16>(globaldce)))"
    assert migrated(f"opt '-passes={one}'", 17, 22)[1] == "safe"
    assert migrated(f"opt '-passes={one},{one}'", 17, 22)[1] == "left"


def test_an_old_name_beside_a_plugin_may_be_the_plugins():
    line = "opt -load-pass-plugin p.so -passes=unroll"
    assert migrated(line, 10, 22) == ("opt -load-pass-plugin p.so -passes=loop-unroll", "safe")
    assert migrated(line, None, 22)[1] == "unsafe"
    assert migrated(line, 17, 22) == (line, "same")


def test_analyze_moves_its_output():
    rewrite, _ = judge.migrate(command("opt -analyze -loops"), release(12), release(22), LIBRARY)
    assert MergeStderr() in rewrite.changes


def test_a_command_that_names_its_release_moves_only_on_request():
    line = "/usr/lib/llvm-14/bin/opt-14 -dce"
    assert migrated(line, None, 22) == (line, "same")
    assert migrated(line, None, 22, retarget=True) == ("/usr/lib/llvm-22/bin/opt-22 -passes=dce", "safe")
    assert migrated("opt-14 -loop-reroll", None, 22, retarget=True) == ("opt-14 -loop-reroll", "left")


def test_an_expected_failure_is_migrated_only_if_it_is_not_the_refusal():
    assert migrated("opt -verify", 13, 22, expects_failure=True) == ("opt -passes=verify", "safe")
    assert migrated("opt -verify", None, 22, expects_failure=True)[1] == "same"
    assert migrated("opt '-passes=loop(licm)'", 17, 22, expects_failure=True)[1] == "same"
    assert migrated("opt -verify", 13, 22, guarded=True)[1] == "same"


@pytest.mark.parametrize(
    ("source", "target"), [("3.8", 11), ("3.9", 22), (8, 16), (12, 22), (13, 14), (17, 22)]
)
def test_any_migration_is_taken_by_the_target_and_is_idempotent(source, target):
    generator, rewritten = Generator(shipped(release(source)), seed=3), 0
    flags = sorted(shipped(release(source)).flags)
    lines = [shlex.join(["opt", f"-passes={generator.pipeline()}"]) for _ in range(120)]
    lines += ["opt " + " ".join(f"-{flag}" for flag in generator.random.sample(flags, 2)) for _ in range(60)]
    for line in lines:
        new, outcome = migrated(line, source, target)
        if outcome in ("safe", "unsafe"):
            rewritten += 1
            assert [
                p for p in judge.check(command(new), (release(target),), LIBRARY) if p.severity == "error"
            ] == []
            assert migrated(new, source, target)[0] == new
    assert rewritten > 10


@pytest.mark.parametrize(
    "flags",
    [
        "-sroa -instcombine -licm -gvn",
        "-inline -sroa -globalopt -instcombine",
        "-loop-rotate -licm -indvars -loop-unroll",
        "-globals-aa -function-attrs -licm -dse",
        "-disable-basic-aa -gvn",
        "-mem2reg -O2",
        "-O2 -O1 -early-cse-memssa",
    ],
)
def test_the_real_13_gives_the_same_output(real, flags):
    opt = Opt(real("opt", 13))
    new, outcome = migrated(f"opt -S {flags}", 13, 13)
    before, after = (
        opt.run(*shlex.split(line)[1:], module=sample("memory")) for line in (f"opt -S {flags}", new)
    )
    assert (outcome, before.code) == ("safe", 0)
    assert after.out == before.out


def test_the_real_22_takes_every_rewrite(real):
    opt = Opt(real("opt", 22))
    for _, target, _, new, outcome in FLAGS:
        if target == 22 and outcome != "left" and not any(part in new for part in ("$", "p.so", "fork")):
            assert (
                opt.run("-mtriple=x86_64-linux", *shlex.split(new), "-o", "-", module=sample("memory")).code
                == 0
            ), new
    for _, target, _, new, outcome in PIPELINES:
        if target == 22 and outcome != "left" and "$" not in new:
            assert opt.pipeline(new, triple="x86_64-linux", module=sample("memory")).code == 0, new


@pytest.mark.parametrize(
    ("name", "style", "old", "new"),
    [
        (22, "explicit", "licm", "function(loop-mssa(licm))"),
        (22, "explicit", "default<O2>,sroa", "default<O2>,function(sroa)"),
        (22, "explicit", "function(sroa),function(gvn)", "function(sroa),function(gvn)"),
        (17, "explicit", "sroa,loop-predication", "function(sroa,loop-predication)"),
        (22, "explicit", "sroa,nonsense", "sroa,nonsense"),
        (22, "short", "function(loop-mssa(licm))", "licm"),
        (22, "short", "function(loop-mssa(indvars))", "loop-mssa(indvars)"),
        (22, "short", "function(sroa),function(gvn)", "function(sroa),gvn"),
        (11, "short", "function(sroa),function(gvn)", "function(sroa),function(gvn)"),
        (22, "short", "function(verify,sroa)", "function(verify,sroa)"),
    ],
)
def test_canonical_text(name, style, old, new):
    for text in (old, new):
        before = command(f"opt '-passes={text}'")
        line = spelt(before, judge.reformat(before, release(name), style, LIBRARY).rewrite)
        assert shlex.split(line)[1] == f"-passes={new}"
