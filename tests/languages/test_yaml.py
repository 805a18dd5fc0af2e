import pytest

from pipelint.model import PipelintError, Unwritable
from tests.languages.trial import fixed
from tests.scanning import commands, reach, sites


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("\ufeffname: \u2713 \udce9\r\nrun: opt\r\n  -dce # c\r\n", ["opt -dce"]),
        ("run: 'opt -p=''a b'''", ["opt -p=a b"]),
        ('run: "ls\\nopt -p=\\"a\\" -d\\\n  ce"', ["opt -p=a -dce"]),
        ("run: |- # c\n  opt -a\n\n  opt \\\n    -b", ["opt -a", "opt -b"]),
        ("run: >\n  opt\n  -a\n\n  opt -b\n    x", ["opt -a", "opt -b"]),
        ("run: ${{ env.OPT }} ${{ a || 'b' }} -dce", ["? ? -dce"]),
        (
            "a:\n  script: &s\n    - F=-dce\n    # c\n    - opt $F\n---\nbefore_script: [opt -S]",
            ["opt -dce", "opt -S"],
        ),
        ("env:\n  F: -dce\nsteps:\n- run: opt $F", ["opt -dce"]),
        ("a:\n  env: {F: -dce}\nb:\n  run: opt $F", ["opt ?"]),
        ("env:\n  RUSTFLAGS: -C passes=a", ["? -C passes=a"]),
        ("name: opt -dce\nopt: -dce\ndescription: |\n  run: opt -dce", []),
        ("- run: opt -dce\n  shell: python", []),
        ("{{ if .opt }}\n]", []),
    ],
)
def test_finds(text, found):
    assert commands("ci.yml", text) == found


def test_a_step_for_some_releases_is_judged_for_those():
    text = "- run: opt -a\n  if: matrix.llvm < 13\n- run: opt -b\n  if: always()\n"
    text += "- run: if [ ${{ matrix.llvm }} -lt 13 ]; then opt -c; fi"
    assert reach("ci.yml", text) == [[8], [8, 13, 17, 22], [8]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("run: opt -licm # c", "run: opt -passes='loop(licm)' # c"),
        ("run: 'opt -licm'", "run: 'opt -passes=''loop(licm)'''"),
        ('run: "opt -passes=$X,licm"', 'run: "opt -passes=\\"$X,loop(licm)\\""'),
        ("run: >\n  opt -mem2reg\n  -dce\n  -S\n", "run: >\n  opt -passes=mem2reg,dce\n  -S\n"),
        ("run: |\n  opt -mem2reg \\\n    -dce\n  ls\n", "run: |\n  opt -passes=mem2reg,dce\n  ls\n"),
        ("env:\n  F: -dce -licm\nrun: opt $F", "env:\n  F: -passes=dce,loop(licm)\nrun: opt $F"),
    ],
)
def test_writes(before, after):
    assert fixed("ci.yml", before) == after


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("script: [opt -mem2reg -dce]", "quoted"),
        ("env: {F: -dce}\nrun: opt $F\nname: ${{ env.F }}", "also used|exported"),
    ],
)
def test_refuses(text, reason):
    with pytest.raises(Unwritable, match=reason):
        fixed("ci.yml", text)


def test_a_file_with_a_command_that_does_not_parse_is_an_error():
    with pytest.raises(PipelintError, match="does not parse"):
        sites("ci.yml", "run: opt -dce\n  a: [")
