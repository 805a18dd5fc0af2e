"""Few ways through a value's branches are tried. They must show every arm, and take no live one for dead."""

import pytest

from tests.planting import plant
from tests.project.test_across_files import RUN, cases, errors, records
from tests.scanning import commands


def branches(count, arms):
    return "".join(f'if [ -n "$C{n}" ]; then {arms.format(n)}; fi\n' for n in range(count))


def test_every_arm_of_many_branches_is_judged(here):
    arms = 'P="$P,no-a{0}"; else P="$P,no-b{0}"'
    plant(here, {"a.sh": f"P=dce\n{branches(40, arms)}opt -passes=$P a.ll\n"})
    assert errors() == [("a.sh", "unknown-pass")] * 80


def test_few_branches_give_every_combination():
    found = commands("a.sh", "F=-S\n" + branches(3, 'F="$F -f{}"') + "opt $F")
    assert len(set(found)) == 8


def test_two_arms_that_conflict_are_tried_together_among_many():
    script = "F=-S\n" + branches(12, 'F="$F -a{0}"; else F="$F -b{0}"') + "opt $F"
    found = [set(command.split()) for command in commands("a.sh", script)]
    pairs = [{f"-a{one}", f"-b{other}"} for one in range(12) for other in range(12) if one != other]
    assert all(any(pair <= words for words in found) for pair in pairs)


def test_an_arm_under_two_answers_is_found_behind_branches_that_choose_files():
    files = branches(8, "O=$O/{0}.bc; else O=$O/x{0}.bc")
    script = f"O=out\n{files}A=0\nB=0\nF=\n[ -f a ] && A=1\n[ -f b ] && B=1\n"
    script += "if [ $A = 1 ] && [ $B = 0 ]; then F=-gvn; fi\nopt -o $O $F"
    assert any("-gvn" in command for command in commands("a.sh", script))


def test_each_class_of_releases_gets_every_arm(here):
    script = 'if [ "$LLVM_MAJOR" -lt 13 ]; then P=dce; else P=sroa; fi\n'
    script += branches(8, 'P="$P,no-a{0}"; else P="$P,no-b{0}"') + "opt -passes=$P a.ll\n"
    plant(here, {"a.sh": script})
    assert [len(errors("--llvm", release)) for release in ("12", "22")] == [16, 16]


def test_two_options_of_one_loop_can_both_be_given():
    script = 'A=0\nB=0\nfor x in "$@"; do case $x in -a) A=1;; -b) B=1;; esac; done\n'
    assert commands("a.sh", script + "if [ $A = 1 ]; then if [ $B = 1 ]; then opt -dce; fi; fi") == [
        "opt -dce"
    ]


def test_a_file_that_is_renamed_at_each_step_adds_no_ways(here):
    steps = "".join(f'    if o.s{n}:\n        f = f + "-{n}.bc"\n' for n in range(40))
    plant(
        here,
        {"a.py": f'{RUN}def go(o, f):\n{steps}    subprocess.run(["opt", "-passes=dce", f, "-o", "b.bc"])\n'},
    )
    assert [site["known"] for site in records("sites")] == ["whole"]


def test_a_template_may_give_the_release_through_a_function(here):
    script = 'major() { echo "@LLVM_PACKAGE_VERSION@" | cut -d. -f1; }\n'
    plant(here, {"a.sh": script + 'if [ "$(major)" -lt 16 ]; then opt -mem2reg a.ll; fi\n'})
    assert errors() == []


def test_a_test_that_is_called_too_deep_may_be_one_of_the_release(here):
    chain = "".join(f"f{n}() {{ f{n + 1}; }}\n" for n in range(80)) + "f80() { llvm-config --version; }\n"
    plant(here, {"a.sh": chain + 'if [ "$(f0)" -lt 16 ]; then opt -mem2reg a.ll; fi\n'})
    assert errors() == []


@pytest.mark.parametrize(
    ("name", "first", "helper", "last"),
    [
        (
            "a.py",
            RUN + 'def f0(a):\n  subprocess.run(["opt", *a, "a.ll"])\n',
            "def f{0}(a):\n  f{1}(a)\n  f{1}(a)\n",
            'f30(["-licm"])\n',
        ),
        ("a.sh", 'f0() { opt "$@" a.ll; }\n', 'f{0}() {{ f{1} "$@"; f{1} "$@"; }}\n', "f30 -licm\n"),
    ],
)
def test_helpers_that_each_call_the_next_twice_are_followed_to_the_end(here, name, first, helper, last):
    plant(here, {name: first + "".join(helper.format(n, n - 1) for n in range(1, 31)) + last})
    assert errors() == [(name, "legacy-flag")]


# No loop here holds a command, so each is run only once a command needs what it leaves.
LOOPS = {
    "a variable that changes later": (
        "a.sh",
        "S=a\nP=x\nfor p in b c; do P=$P,$p$S; done\nS=z\nopt $P",
        "opt x,ba,ca",
    ),
    "the list changes later": (
        "a.sh",
        "L='b c'\nP=x\nfor p in $L; do P=$P,$p; done\nL=z\nopt $P",
        "opt x,b,c",
    ),
    "one after another": (
        "a.sh",
        "P=x\nfor p in a b; do P=$P$p; done\nfor p in c d; do P=$P$p; done\nopt $P",
        "opt xabcd",
    ),
    "nested": (
        "a.sh",
        "P=x\nfor p in a b; do for q in c d; do P=$P$p$q; done; done\nopt $P",
        "opt xacadbcbd",
    ),
    "left early": ("a.sh", "for p in a b c; do P=$p; [ $p = b ] && break; done\nopt $P", "opt b"),
    "a computed name": (
        "CMakeLists.txt",
        "foreach(p a b)\nset(P_${p} x${p})\nendforeach()\nexecute_process(COMMAND opt ${P_b})",
        "opt xb",
    ),
    "a list under two names": (
        "a.py",
        RUN + 'a = b = ["x"]\nfor p in ("y", "z"):\n    b.append(p)\nsubprocess.run(["opt", *a])\n',
        "opt x y z",
    ),
}


@cases(LOOPS)
def test_a_loop_that_was_put_off_sees_the_variables_as_they_were(files):
    name, text, expected = files
    assert commands(name, text) == [expected]


def test_a_function_that_only_gave_a_value_may_add_to_the_next_list():
    text = RUN + 'def add(words):\n    words.append("-gvn")\nadd(["-S"])\nF = ["-dce"]\nadd(F)\n'
    assert commands("a.py", text + 'subprocess.run(["opt", *F])\n') == ["opt -dce -gvn"]
