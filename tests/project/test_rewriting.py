import pytest

from pipelint.findings.checking import check
from pipelint.findings.rewriting import migrate
from pipelint.fixes.drafts import Draft
from pipelint.fixes.plan import SHARED, Planner
from pipelint.model import Edit, Release, Replace, Rewrite, Span, Unwritable, apply_edits
from pipelint.project.source import PIPELINE


def migrated(source, text, path="build.sh", llvm="22", **options):
    revision = migrate(source(text, path, llvm), **options)
    after = apply_edits(text, revision.edits)
    assert not migrate(source(after, path, llvm), **options).edits
    return after, revision


def test_a_shared_variable_is_changed_once(source):
    text = 'P="sroa,simplify-cfg"\nopt -passes=$P a.ll\nopt -passes=$P b.ll\n'
    after, revision = migrated(source, text)
    assert (after, revision.fixed) == (text.replace("simplify-cfg", "simplifycfg"), 2)
    (finding,) = check(source(text))
    assert apply_edits(text, finding.fix.edits) == after


@pytest.mark.parametrize(
    "uses",
    [
        "opt $F a.ll\nopt $F -gvn b.ll\n",
        "opt $F a.ll\nopt-12 $F b.ll\n",
        "opt $F a.ll\nopt $F b.ll # pipelint: ignore\n",
    ],
)
def test_a_variable_is_left_when_one_of_its_uses_would_suffer(source, uses):
    shared = f'F="-mem2reg -dce"\n{uses}'
    after, revision = migrated(source, shared + 'G="-sroa"\nopt $G c.ll\n')
    assert after == shared + 'G="-passes=sroa"\nopt $G c.ll\n'
    assert revision.fixed == 1
    assert revision.left + revision.unsafe >= 1
    assert not any(finding.fix for finding in check(source(shared)))


def test_both_of_two_overlapping_fixes_are_kept_back(source):
    scanned = source("opt a\nopt b\nopt c\n")
    spans = [Span(4, 8), Span(6, 11), Span(16, 17)]
    drafts = {i: Draft(scanned.sites[i], ("opt", "x"), (Edit(span, "x"),)) for i, span in enumerate(spans)}
    assert Planner(scanned).refusals(drafts) == {0: SHARED, 1: SHARED}


def test_a_fix_that_would_not_read_back_is_kept_back(source):
    scanned = source("opt -a\n\n\nopt -b\n")
    drafts = {
        i: Planner(scanned).draft(site, Rewrite((Replace(1, ("x",)),)))
        for i, site in enumerate(scanned.sites)
    }
    drafts[1] = drafts[1]._replace(words=("opt", "y"))
    assert list(Planner(scanned).refusals(drafts)) == [1]


def test_a_fix_that_cannot_be_written_is_left_with_the_reason(source):
    def refuse(changes):
        raise Unwritable("no room here")

    scanned = source("simplify-cfg", PIPELINE)
    scanned.sites[0].place.write = refuse
    assert [finding.fix for finding in check(scanned)] == [None]
    revision = migrate(scanned)
    assert (revision.edits, revision.left) == ((), 1)
    assert "no room here" in revision.findings[0].message


def test_an_unsafe_fix_waits_to_be_asked_for(source):
    text = "opt -load lib/Greeter.so -greet in.ll\n"
    after, revision = migrated(source, text)
    assert (after, (revision.fixed, revision.unsafe, revision.left)) == (text, (0, 1, 0))
    after, revision = migrated(source, text, unsafe=True)
    assert "-load-pass-plugin" in after
    assert (revision.fixed, revision.unsafe, revision.left) == (1, 0, 0)


def test_a_command_is_never_half_migrated(source):
    text = "opt -passes=simplify-cfg,no-such-thing in.ll\n"
    after, revision = migrated(source, text, unsafe=True)
    assert (after, (revision.fixed, revision.unsafe, revision.left)) == (text, (0, 0, 1))


def test_a_command_that_names_its_release_moves_only_with_retarget(source):
    text = "opt-12 -mem2reg in.ll\n"
    assert migrated(source, text)[0] == text
    assert migrated(source, text, retarget=True)[0] == "opt-22 -passes=mem2reg in.ll\n"


def test_under_a_range_the_rewrite_suits_every_release(source):
    after, _ = migrated(source, "opt -mem2reg -instcombine in.ll\n", llvm="14..22")
    assert "-passes=" in after
    assert all(finding.severity == "warning" for finding in check(source(after, llvm="14..22")))
    text = "opt -passes=rotate in.ll\n"
    after, revision = migrated(source, text, llvm="8..22")
    assert (after, revision.left) == (text, 1)


@pytest.mark.parametrize(
    ("neighbour", "copies"),
    [
        ("opt -passes=sroa -S < %s | FileCheck %s", 1),
        ("opt < %s  -S --passes='sroa' |  FileCheck %s", 1),
        ("opt -passes=sroa -S < %s | FileCheck %s --check-prefix=NEW", 0),
        ("opt -passes=dce -S < %s | FileCheck %s", 0),
    ],
)
def test_a_run_line_that_becomes_a_copy_is_migrated_and_reported(source, neighbour, copies):
    text = f"; RUN: opt < %s -sroa -S | FileCheck %s\n; RUN: {neighbour}\n"
    after, revision = migrated(source, text, "t.ll", origin=Release(13))
    assert after == text.replace("-sroa", "-passes=sroa")
    assert sum("a copy of the one on line 2" in finding.message for finding in revision.findings) == copies


def test_a_verifier_keeps_back_what_it_objects_to(source):
    def verify(before, after, path):
        return f"{before.words[1]} and {after.words[1]} differ in {path}" if "-dce" in before.words else None

    after, revision = migrated(source, "opt -dce a.ll\nopt -sroa b.ll\n", verify=verify)
    assert (after, (revision.fixed, revision.unsafe, revision.left)) == (
        "opt -dce a.ll\nopt -passes=sroa b.ll\n",
        (1, 0, 1),
    )
    assert "-dce and -passes=dce differ in build.sh" in revision.findings[0].message


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "Makefile",
            "F = -sroa\r\nF += -dce # c\r\nF += -adce \\\r\n  -dce\r\nx:\r\n\topt $(F) a",
            "F = -passes=sroa,dce,adce,dce\r\n# c\r\nx:\r\n\topt $(F) a",
        ),
        ("a.sh", 'a=(-sroa)\na+=(-dce)\nopt "${a[@]}" x', 'a=(-passes=sroa,dce)\nopt "${a[@]}" x'),
        ("a.sh", 'F="-sroa \\\n  -dce \\\n  -dce"\nopt $F x', 'F="-passes=sroa,dce,dce"\nopt $F x'),
        (
            "a.cmake",
            "set(F -sroa)\nlist(APPEND F -dce)\nexecute_process(COMMAND opt ${F} x)",
            "set(F -passes=sroa,dce)\nexecute_process(COMMAND opt ${F} x)",
        ),
        (
            "a.py",
            'c = "opt x -sroa"\nc += " -dce"\nos.system(c)',
            'c = "opt x -passes=sroa,dce"\nos.system(c)',
        ),
        (
            "a.py",
            'c = "opt x -sroa"\nwith a:\n    c += " -dce"\nos.system(c)',
            'c = "opt x -passes=sroa,dce"\nwith a:\n    c += ""\nos.system(c)',
        ),
    ],
)
def test_what_a_fix_empties_is_dropped(source, path, before, after):
    assert migrated(source, before, path)[0] == after


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", 'f() { opt -sroa "$@"; }\nf "$@"'),
        ("a.sh", "set -- $(cat flags)\nopt -sroa $@"),
        ("a.py", 'c = ["opt", "-sroa"]\nfor p in ps:\n    c.append(p)\nsubprocess.run(c)'),
        ("a.py", 'subprocess.run(["opt", "-sroa", *profile_flags])'),
        ("a.py", 'os.system(f"opt -sroa {extra_flags}")'),
        ("a.sh", "opt -enable-new-pm=0 -load x.so -sroa a.ll"),
        ("a.sh", 'opt -enable-new-pm=0 -O2 "$@"'),
        ("a.cmake", "function(f)\nexecute_process(COMMAND opt -sroa ${ARGN})\nendfunction()"),
        ("lit.cfg", 'config.substitutions.append(("%tidy", "opt -sroa"))'),
    ],
)
def test_a_word_that_may_bring_more_flags_is_not_taken_for_the_input(source, path, text):
    after, revision = migrated(source, text, path)
    assert (after, revision.unsafe) == (text, 1)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", 'f() { opt FLAGS "$@"; }\nf a.ll -S -o b.ll'),
        ("a.sh", 'F="FLAGS"\necho "Running $F"\nopt $F a.ll'),
        ("Makefile", 'F = FLAGS\nx:\n\t@echo "OPT $(F) $@"\n\topt $(F) a.ll'),
        (
            "a.cmake",
            'set(F FLAGS)\nmessage(STATUS "${F}")\nadd_custom_target(t opt ${F} a COMMENT "on ${F}")',
        ),
        ("a.py", 'c = "opt FLAGS a.ll"\nif out:\n    c += f" -S -o {out}"\nos.system(c)'),
        ("a.py", 'def build(line):\n    os.system(line)\nbuild("opt FLAGS a.ll")'),
        ("a.py", 'steps = ["ls", "opt FLAGS a.ll"]\nfor step in steps:\n    os.system(step)'),
    ],
)
def test_these_surroundings_leave_a_fix_safe(source, path, text):
    after, _ = migrated(source, text.replace("FLAGS", "-sroa -dce"), path)
    assert after == text.replace("FLAGS", "-passes=sroa,dce")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", 'F=-dce\nopt $F a\necho "flags: $F" > log'),
        ("a.sh", 'F=-dce\nopt $F a\necho "opt $F b"'),
        ("a.sh", 'F=-dce\nopt $F a\necho "time opt $F b" | sh'),
        ("Makefile", 'F = -passes="sroa,licm"\nx:\n\t@echo "with $(F)"\n\topt $(F) a.ll'),
        ("a.sh", 'C="opt -dce a.ll"\neval "$C"\necho "$C" > log'),
        ("a.py", 'for c in ["opt -dce a.ll"]:\n    os.system(c)\n    results[c] = 1'),
        ("a.py", 'queue.put(" ".join(["opt", "-sroa", "-licm", "-S", "a.ll"]))'),
    ],
)
def test_text_that_something_else_reads_is_left(source, path, text):
    after, revision = migrated(source, text, path)
    assert (after, revision.left + revision.unsafe) == (text, 1)


def test_a_joined_list_is_quoted_for_the_shell_that_runs_it(source):
    after, _ = migrated(source, 'os.system(" ".join(["opt", "-sroa", "-licm", "-S"]))', "a.py")
    assert "-passes='sroa,loop-mssa(licm)'" in after


def test_an_entry_point_moves_with_its_default_arguments(source):
    after, _ = migrated(source, 'ENTRYPOINT ["opt", "-sroa"]\nCMD ["-dce", "a.ll"]\n', "Dockerfile")
    assert after == 'ENTRYPOINT ["opt", "-passes=sroa,dce"]\nCMD ["a.ll"]\n'


def test_a_hint_keeps_the_redirections(source):
    _, revision = migrated(source, "; RUN: opt -constprop < %s | FileCheck %s\n", "t.ll")
    assert revision.findings[0].help.endswith("opt -passes=instsimplify < %s")


@pytest.mark.parametrize("flags", ["-attributor", "-mergereturn -loop-extract"])
def test_what_the_two_managers_do_differently_is_unsafe(source, flags):
    assert migrated(source, f"opt {flags} a.ll\n")[1].unsafe == 1


def test_what_only_migrate_says_can_be_ignored(source):
    assert not any(migrate(source("opt -constprop a.ll\n", ignore=frozenset(["unsafe-rewrite"]))))
