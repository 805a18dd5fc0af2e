import pytest

from pipelint.llvm.catalog.library import Library
from pipelint.mlir.command import read
from pipelint.model import Release
from tests.mlir_commands import LIBRARY, command
from tests.planting import plant
from tests.ports.test_declared import pipelint


def kinds(text, release=22, library=LIBRARY, **context):
    return [fault.kind for fault in read(command(text, **context), Release(release), library).faults]


@pytest.mark.parametrize(
    ("text", "release", "expected"),
    [
        ("--cse -affine-loop-tile='tile-size=2 separate' in.mlir -o -", 22, []),
        ("--affine-loop-tile=tile-size=x", 22, ["option-value"]),
        ("--canonicalise --convert-this-to-that", 22, ["unknown-pass"] * 2),
        ("--debug-only=x --option-of-a-fork", 22, []),
        ("--tosa-to-linalg", 14, []),
        ("--tosa-to-linalg", 22, ["wrong-anchor"]),
        ("--cse --pass-pipeline=sccp", 15, []),
        ("--cse --pass-pipeline='any(sccp)'", 16, ["mixed-flags"]),
        ("--pass-pipeline=bad --pass-pipeline=cse", 15, ["unknown-pass"]),
        ("--pass-pipeline=bad --pass-pipeline='any(cse)'", 16, ["overridden-pipeline"]),
        ("--pass-pipeline 'any(cse)'", 15, ["syntax"]),
        ("--pass-pipeline 'any(cs)'", 16, ["unknown-pass"]),
        ("--pass-pipeline", 22, ["syntax"]),
        ("-p 'any(cs)'", 22, ["unknown-pass"]),
        ("-p=cse", 15, ["unknown-flag"]),
        ("--print-ir-after-all", 15, ["unknown-flag"]),
        ("--mlir-print-ir-after-all", 14, ["unknown-flag"]),
        ("--no-implicit-module -p 'func.func(cse)'", 22, []),
        ("--load-pass-plugin x.so -p 'any(own,cse{x})'", 22, ["unknown-option"]),
        ("--load-dialect-plugin=x.so -p 'any(own.func(own))'", 22, []),
        ("--convert-std-to-llvm --emit-c-wrappers", 14, ["unknown-flag"]),
        ("-p 'any(canonicalize)' --top-down=0", 22, ["unknown-flag"]),
        ("--cse --top-down", 22, []),
        ("iree-opt --canonicalize --top-down", 22, []),
        ("--load-pass-plugin=x.so --tally-ops", 22, ["unknown-flag"]),
        ("--load-pass-plugin=x.so --tally-verbose -p 'any(tally-ops)'", 22, []),
        ("--load-pass-plugin=x.so --tally-limit=3", 22, []),
        ("--load-dialect-plugin=x.so --tally-verbose", 22, []),
        ("iree-opt --own --pass-pipeline='own.module(own.func(cse{x}))'", 22, []),
        ("iree-opt --pass-pipeline='own.module(a,,b)'", 22, ["syntax"]),
        ("iree-opt --pass-pipeline=a,b", 22, ["outer-anchor"]),
        ("'func.func(cse)'", 22, []),
        ("'func.func(cse{x})'", 22, ["unknown-option"]),
    ],
)
def test_faults(text, release, expected):
    assert kinds(text, release) == expected


def test_a_text_for_the_top_module_must_be_anchored_on_it():
    assert kinds("'func.func(cse)'", level="module") == ["outer-anchor"]


def test_the_bindings_of_a_downstream_project_may_have_more_names():
    assert kinds("'any(own.func(own,cse{own}),)'", extensible=True) == ["syntax"]


def test_declared_passes_are_known():
    assert kinds("-p 'any(own,other)'", library=Library(declared=["own"])) == ["unknown-pass"]


def test_a_flag_is_nested_under_its_anchor():
    parts = read(command("--cse --affine-loop-tile"), Release(22), LIBRARY).parts
    assert [(part.word, part.nodes[0].anchor) for part in parts] == [(1, "builtin.module"), (2, "func.func")]


def test_the_flag_of_a_plugins_pass_moves_into_a_pipeline(tmp_path):
    plugin = """struct T : mlir::PassWrapper<T, OperationPass<>> {
      StringRef getArgument() const final { return "tally-ops"; }
    };
    """
    start = "mlir-opt in.mlir --load-pass-plugin=./p.so"
    plant(tmp_path, {"p.cpp": plugin, "run.sh": f"{start} --cse --tally-ops\n"})
    pipelint(tmp_path, "migrate", "--fix")
    assert (tmp_path / "run.sh").read_text() == f"{start} --pass-pipeline='builtin.module(cse,tally-ops)'\n"
