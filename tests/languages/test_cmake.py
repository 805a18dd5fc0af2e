import shutil
import subprocess

import pytest

from pipelint.model import MergeStderr, Unwritable
from tests.languages.trial import fixed
from tests.scanning import commands, reach

FILE = "CMakeLists.txt"


def target(arguments, before=""):
    return f"{before}add_custom_target(t COMMAND {arguments} VERBATIM)"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (target('opt #[[ -a ]] -dce # -b\n [=[x y]=] "a;b" c;d e\\;f'), ["opt -dce x y a;b c d e;f"]),
        (
            target("a | opt -dce < x > y 2>&1 && opt -S COMMAND opt -b DEPENDS z"),
            ["opt -dce", "opt -S", "opt -b"],
        ),
        ("ADD_CUSTOM_TARGET(t ALL opt -dce)", ["opt -dce"]),
        ("add_test(NAME t COMMAND $<TARGET_FILE:opt> -p=a$<SEMICOLON>b $<IF:$<A>,b,c>)", ["opt -p=a;b ?"]),
        ("execute_process(COMMAND ${CMAKE_COMMAND} -E env A=1 ${LLVM_OPT} -dce)", ["? -dce"]),
        (target('sh -c "opt -dce | x"'), ["opt -dce"]),
        ("add_custom_command(OUTPUT x COMMAND opt \"-passes='f(a)'\")", ["opt -passes=f(a)"]),
        (target("${X} -dce", "find_program(X NAMES opt-14 opt)\n"), ["opt -dce"]),
        (target("${OPT} -dce", "find_program(OPT wasm-opt)\n"), []),
        (target("opt ${F}", 'set(F -a "-b;-c" CACHE STRING "")\nlist(APPEND F -d)\n'), ["opt -a -b -c -d"]),
        (target("opt ${F}", "set(F -a)\nlist(REMOVE_ITEM F -a)\n"), ["opt"]),
        (target("opt ${F}", "set(F -a -b -c -d)\nlist(REMOVE_AT F 0 -2)\n"), ["opt -b -d"]),
        (target("opt ${F}", "set(F -a -b)\nlist(REMOVE_AT F ${N})\n"), ["opt ?"]),
        (
            target(
                "opt ${A_ON} / ${A_ONE} / ${A_MANY} / ${A_UNPARSED_ARGUMENTS}",
                "cmake_parse_arguments(A ON ONE MANY -a ONE b -c ON -d MANY e f ONE g MANY h)\n",
            ),
            ["opt TRUE / g / e f h / -a -c -d"],
        ),
        (target("opt ${F}", "if(X)\nset(F -a)\nendif()\n"), ["opt -a", "opt ?"]),
        (target("opt -passes=${P}", 'set(L a b)\nlist(JOIN L "," P)\n'), ["opt -passes=a,b"]),
        (f"function(f x)\n{target('opt -${x} ${ARGN}')}\nendfunction()\nf(a -b)", ["opt -a -b"]),
        ('target_link_options(t PRIVATE "LINKER:--lto-newpm-passes=a")', ["? -Wl,--lto-newpm-passes=a"]),
        ('set(CMAKE_EXE_LINKER_FLAGS "-s -Wl,--lto-newpm-passes=a")', ["? -s -Wl,--lto-newpm-passes=a"]),
        (
            'message("opt -dce")\nadd_executable(opt -dce)\nadd_custom_target(opt DEPENDS opt)'
            "\nif(COMMAND opt)",
            [],
        ),
    ],
)
def test_finds(text, found):
    assert commands(FILE, text) == found


def test_every_branch_of_a_version_test_is_for_its_releases():
    text = (
        f"if(LLVM_VERSION_MAJOR LESS 13)\n{target('opt')}\nelse()\n{target('opt')}\nendif()\n{target('opt')}"
    )
    assert reach(FILE, text) == [[8], [13, 17, 22], [8, 13, 17, 22]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (target("opt -mem2reg -dce # c\n"), target("opt -passes=mem2reg,dce # c\n")),
        (target("opt -licm -cfg"), target('opt "-passes=loop(licm),cfg<a;b>"')),
        (target("opt -passes=${X},licm"), target('opt "-passes=${X},loop(licm)"')),
        (
            target("opt ${F}", "set(F -dce\n  -cfg)\n"),
            target("opt ${F}", 'set(F "-passes=dce,cfg<a\\;b>")\n'),
        ),
        (
            target("opt ${F}", 'set(F "-dce;-S;-licm")'),
            target("opt ${F}", 'set(F "-passes=dce,loop(licm);-S")'),
        ),
        (target("opt -passes=${P}", "set(P licm)"), target("opt -passes=${P}", 'set(P "loop(licm)")')),
        ("add_custom_target(t opt -licm)", "add_custom_target(t opt \"-passes='loop(licm)'\")"),
    ],
)
def test_writes(before, after):
    assert fixed(FILE, before) == after


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("my_rule(COMMAND opt -cfg)", "whether a shell"),
        (target("opt ${G}", "set(F -cfg)\nset(G ${F})\n"), "split"),
        (target("opt ${F}", "set(F -dce)\nmessage(${F})\n"), "also used|exported|is printed"),
        ('add_custom_target(t sh -c "opt -licm")', "VERBATIM"),
    ],
)
def test_refuses(text, reason):
    with pytest.raises(Unwritable, match=reason):
        fixed(FILE, text)


def test_stderr_is_merged_only_where_there_is_a_shell():
    assert fixed(FILE, target("opt x > y | z"), [MergeStderr()]) == target("opt x > y 2>&1 | z")
    with pytest.raises(Unwritable, match="no shell"):
        fixed(FILE, "execute_process(COMMAND opt x)", [MergeStderr()])


BLOCKS = [
    ("block()\nset(F -b)\nendblock()\nRUN", "-a"),
    ("block()\nlist(APPEND F -b)\nRUN\nendblock()\nRUN", "-a -b | -a"),
    ("BLOCK(SCOPE_FOR VARIABLES POLICIES)\nunset(F)\nENDBLOCK()\nRUN", "-a"),
    ("block(SCOPE_FOR POLICIES)\nset(F -b)\nendblock()\nRUN", "-b"),
    ("block(PROPAGATE F)\nset(F -b)\nendblock()\nRUN", "-b"),
    ("block(SCOPE_FOR VARIABLES PROPAGATE G)\nset(F -b)\nset(G -c)\nendblock()\nRUN", "-a"),
    ("block()\nblock(PROPAGATE F)\nset(F -b)\nendblock()\nRUN\nendblock()\nRUN", "-b | -a"),
    ("block()\nset(F -b PARENT_SCOPE)\nRUN\nendblock()\nRUN", "-a | -b"),
    ("foreach(x -b -c)\nblock(PROPAGATE F)\nset(F ${x})\nbreak()\nendblock()\nendforeach()\nRUN", "-b"),
    ("function(f)\nblock()\nset(F -b PARENT_SCOPE)\nendblock()\nendfunction()\nf()\nRUN", "-a"),
    ("function(f)\nblock()\nset(F -b)\nreturn(PROPAGATE F)\nendblock()\nendfunction()\nf()\nRUN", "-b"),
    ("function(f o)\nset(${o} -b)\nreturn(PROPAGATE ${o})\nendfunction()\nf(F)\nRUN", "-b"),
    ("block()\nmacro(m)\nset(F -b)\nendmacro()\nm()\nendblock()\nRUN\nm()\nRUN", "-a | -b"),
]


def script(text, program):
    run = f"execute_process(COMMAND {program} ${{F}})"
    return "cmake_minimum_required(VERSION 3.25)\nset(F -a)\n" + text.replace("RUN", run)


@pytest.mark.parametrize(("text", "found"), BLOCKS)
def test_a_block_has_its_own_variables(text, found):
    assert commands(FILE, script(text, "opt")) == [f"opt {words}" for words in found.split(" | ")]


@pytest.mark.skipif(not shutil.which("cmake"), reason="it takes CMake")
@pytest.mark.parametrize(("text", "found"), BLOCKS)
def test_cmake_scopes_a_block_the_same(tmp_path, text, found):
    (tmp_path / "a.cmake").write_text(script(text, "echo"))
    done = subprocess.run(
        ["cmake", "-P", "a.cmake"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    if "or higher is required" in done.stderr:
        pytest.skip("block() takes CMake 3.25")
    assert done.stdout.splitlines() == found.split(" | ")
