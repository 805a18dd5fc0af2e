"""What the legacy manager did of its own accord, and when each of its flags stopped working."""

import pytest

from pipelint.binaries.binary import Opt
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import shipped
from pipelint.report.llvm_cards import flag_cards
from tests.commands import check, found, migrated, release

SWITCH_IN_A_LOOP = b"""
declare i32 @next()
define void @f(i1 %enter) {
entry:
  br i1 %enter, label %loop, label %exit
loop:
  %n = call i32 @next()
  switch i32 %n, label %loop [ i32 0, label %exit
                               i32 1, label %again ]
again:
  br label %loop
exit:
  %last = call i32 @next()
  ret void
}
"""


@pytest.mark.parametrize(
    ("source", "flags", "becomes", "how"),
    [
        (12, "-attributor", "-aa-pipeline=basic-aa -passes=attributor", "unsafe"),
        (13, "-attributor", "-aa-pipeline=basic-aa -passes=attributor", "safe"),
        (
            12,
            "-mergereturn -loop-extract",
            "-passes='function(mergereturn,break-crit-edges,loop-simplify),loop-extract'",
            "unsafe",
        ),
        (13, "-mergereturn -loop-extract", "-passes='function(mergereturn),loop-extract'", "safe"),
        (12, "-reg2mem", "-passes=break-crit-edges,reg2mem", "safe"),
        (12, "-break-crit-edges -reg2mem", "-passes=break-crit-edges,reg2mem", "safe"),
        (12, "-slp-vectorizer", "-aa-pipeline=basic-aa -passes=slp-vectorizer", "safe"),
        (
            12,
            "-slp-vectorizer -vector-library=SVML",
            "-aa-pipeline=basic-aa -passes=inject-tli-mappings,slp-vectorizer -vector-library=SVML",
            "safe",
        ),
    ],
)
def test_the_rewrite_keeps_what_that_manager_did(source, flags, becomes, how):
    assert migrated(f"opt {flags}", source, 22) == (f"opt {becomes}", how)


@pytest.mark.parametrize("flag", history().required_transforms)
def test_the_real_legacy_manager_runs_each_required_transform(real, flag):
    words = ("-enable-new-pm=0", "-disable-output", "-debug-pass=Arguments", f"-{flag}")
    ran = Opt(real("opt", 13)).run(*words).log.split()
    assert {f"-{name}" for name in history().required_transforms[flag]["passes"].split(",")} <= {*ran}


@pytest.mark.parametrize("flag", ["loop-extract", "structurizecfg", "unify-loop-exits", "fix-irreducible"])
def test_the_rewrite_gives_the_same_module_where_the_bare_pass_does_not(real, flag):
    def module(*words):
        done = Opt(real("opt", 13)).run("-S", *words, module=SWITCH_IN_A_LOOP)
        return done.code, [line.partition(b";")[0] for line in done.out.splitlines()]

    passes = migrated(f"opt -{flag}", 12, 13)[0].split()[-1].replace("'", "")
    assert module("-enable-new-pm=0", f"-{flag}") == module(passes) != module(f"-passes={flag}")


@pytest.mark.parametrize(
    ("flag", "date"),
    [
        ("loop-unswitch", "LLVM 13{} (-enable-new-pm=0 runs it up to 14)"),
        ("constprop", "LLVM 12{}"),
        ("mem2reg", "LLVM 16{}"),
    ],
)
def test_a_flag_has_one_date_wherever_it_is_told(flag, date):
    (card,) = flag_cards(flag, shipped(release(22)))
    assert any(str(field).endswith(date.format("")) for field in card)
    assert check(f"opt -{flag}", 22)[0].message.endswith(date.format(" on"))
    assert check(f"opt -{flag}", 11, 22)[0].message.endswith(
        f"{date.format(' on')} (fails on {date[5:7]}-22)"
    )


def test_so_it_has_on_the_release_that_forgets_it():
    assert (
        "removed in LLVM 13 (-enable-new-pm=0 runs it up to 14)" in check("opt -loop-unswitch", 15)[0].message
    )


@pytest.mark.parametrize(
    ("before", "target", "after", "how"),
    [
        ("-C passes=sancov", 22, "-C passes=sancov-module", "safe"),
        ("-Cpasses=sancov", 13, "-Cpasses=sancov-module", "safe"),
        ("-C 'passes=sancov lowerswitch'", 22, "-C 'passes=sancov-module lower-switch'", "safe"),
        ("-C passes=constprop", 22, "-C passes=instsimplify", "unsafe"),
        ("-C 'passes=dce sancov'", 22, "-C 'passes=dce sancov'", "left"),
        ("-C passes=sancov", 12, "-C passes=sancov", "same"),
    ],
)
def test_rustc_named_passes_by_their_flags(before, target, after, how):
    assert migrated(f"rustc {before}", 12, target) == (f"rustc {after}", how)
    assert found(f"rustc {before}", 11) == []
