import ast
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from pipelint import judge, llvm
from pipelint.judge.coverage import gaps
from pipelint.judge.registry import problems
from pipelint.llvm.catalog.library import RELEASES, shipped
from pipelint.llvm.command.essence import essence
from pipelint.model import HOLE, Command, Context, Input, Tool
from tests.commands import LIBRARY, command, release

PIPELINES = [
    "-passes=sroa",
    "-passes=loop-rotate,licm",
    "-passes=amdgpu-simplifylib",
    "-aa-pipeline=basic-aa",
]
OTHERS = """-S -S=x -o -o=a - -- -disable-output -mtriple=x86_64 -mtriple= -mtriple -dce -O2 -p -passes -load
    -analyze -debug-pass=Structure -print-after=x -verify-each=0 -pgo-kind=x -pgo-kind=nopgo -stats -nothing
    --stats -debug-pass-manager=quiet -debug-pass-manager=x a.ll @flags -passes-ep-peephole=dce"""
WORDS = st.sampled_from([*PIPELINES, *OTHERS.split(), *["-S", HOLE, "-mcpu=a"] * 4, f"-{HOLE}", f"{HOLE}.bc"])
INPUTS = st.sampled_from([None, Input("", False), Input("x86_64--", True)])
CONTEXTS = st.builds(
    lambda **given: Context(**given),
    input=INPUTS,
    test=st.booleans(),
    piped=st.booleans(),
    open_ended=st.booleans(),
)
NO_CONTEXT = Context()


def assert_no_fault_is_lost(words, version, context=NO_CONTEXT, module=None):
    bare = Command(Tool.OPT, ("opt", *words), context)
    if judge.is_clean((version,), LIBRARY, bare):
        whole = bare._replace(context=context._replace(input=context.input or module))
        assert problems(whole, version, LIBRARY) == ()
        assert gaps(whole, version, LIBRARY).holes == ()


@settings(max_examples=2000)
@given(st.lists(WORDS, max_size=4), st.sampled_from(RELEASES), CONTEXTS, INPUTS)
def test_a_command_is_clean_if_its_essence_is(words, version, context, module):
    assert_no_fault_is_lost(["-passes=dce", *words], version, context, module)
    assert_no_fault_is_lost(words, version, context, module)


def test_no_option_that_is_left_out_has_a_fault():
    for version in map(release, (12, 22)):
        for name in shipped(version).options:
            for words in ([f"-{name}"], [f"-{name}", "x"], [f"-{name}=x"], [f"-{name}=0"]):
                assert_no_fault_is_lost(["-passes=dce", *words], version)


def test_an_option_that_a_rule_asks_for_is_never_left_out():
    asked = {
        argument.value
        for path in Path(llvm.__file__).parent.glob("rules/*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("named", "loads_only")
        for argument in node.args
        if isinstance(argument, ast.Constant)
    }
    assert "load" in asked
    for name in asked - {"disable-output"}:  # that one matters only beside -analyze
        for version in RELEASES:
            for line in (f"opt -{name}", f"opt -{name}=1"):
                assert essence(command(line), shipped(version)) == command(line)


def test_commands_that_differ_in_sound_options_have_one_essence():
    lines = ["opt -S -passes=sroa $ -o $.ll", "opt -mtriple=x86_64 -passes=sroa -disable-output"]
    assert {essence(command(line), shipped(release(17))).words for line in lines} == {("opt", "-passes=sroa")}
