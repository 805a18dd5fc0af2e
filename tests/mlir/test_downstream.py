"""A project with its own tool and bindings, and no build."""

import pytest

from pipelint.findings.checking import check
from pipelint.findings.rewriting import migrate
from pipelint.judge.coverage import coverage
from pipelint.model import Release, apply_edits
from pipelint.project.projects import Projects
from pipelint.project.source import scan
from tests.mlir_commands import run
from tests.planting import plant

PROJECT = {
    "pipelint.toml": "llvm = 22\n",
    "include/Passes.td": """
def Fuse : Pass<"demo-fuse", "func::FuncOp"> { let options = [Option<"n", "size", "int", "1", "">]; }
def Count : InterfacePass<"demo-count", "FunctionOpInterface">;
def Kept : Pass<"func-bufferize", "ModuleOp">;
""",
    "lib/Lower.cpp": 'static PassPipelineRegistration<> lower("demo-lower", "", build);\n',
    "tools/main.cpp": 'static cl::opt<bool> fast("demo-fast");\nint main() { return MlirOptMain(); }\n',
    "tools/CMakeLists.txt": "add_llvm_executable(democ main.cpp)\n",
    "third_party/llvm/mlir/include/mlir/Pass/PassBase.td": "",
    "third_party/llvm/mlir/Passes.td": 'def Old : Pass<"linalg-bufferize">;\n',
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    root = plant(tmp_path_factory.mktemp("project"), PROJECT)
    settings = Projects().of_file(str(root / "a.sh")).settings
    return lambda path, text: scan(str(root / path), text, settings)


def found(source):
    return [f"{f.rule.removeprefix('mlir-')} {source.text[slice(*f.span)]}" for f in check(source)]


@pytest.mark.parametrize(
    ("line", "findings"),
    [
        ("demo-opt --demo-fuse=size=2 --demo-lower --demo-fast --cse", []),
        ("demo-opt --demo-fuse --linalg-bufferize", ["unknown-pass linalg-bufferize"]),
        ("demo-opt --func-bufferize", []),
        ("demo-opt --demo-fuse --of-another-project", []),
        ("demo-opt --demo-fuse --convert-torch-to-linalg", []),
        ("demo-opt --canonicalize --demo-fsue", ["unknown-pass demo-fsue"]),
        ("demo-opt --canonicalise", ["unknown-pass canonicalise"]),
        ("demo-opt --demo-fuse=size=big", ["option-value big"]),
        ("demo-opt --demo-fuse=depth=1", ["unknown-option depth"]),
        ("demo-opt --one-shot-bufferize=create-deallocs", ["unknown-option create-deallocs"]),
        ("demo-opt --one-shot-bufferize=of-a-later-release", []),
        ("demo-opt -p 'builtin.module(demo-fuse)'", ["wrong-anchor demo-fuse"]),
        ("demo-opt -p 'builtin.module(gpu.module(demo-count))'", ["wrong-anchor demo-count"]),
        ("demo-opt -p 'builtin.module(llvm.func(demo-count),demo.func(demo-count))'", []),
        ("demo-opt --inline=default-pipeline=std-expand", ["ignored-pipeline std-expand"]),
        ("demo-opt --composite-fixed-point-pass=pipeline=std-expand", ["unknown-pass std-expand"]),
        ("demo-opt --gpu-to-cubin", ["unknown-pass gpu-to-cubin"]),
        ("democ --buffer-deallocation", ["unknown-pass buffer-deallocation"]),
        ("$DEMO_OPT --linalg-bufferize", ["unknown-pass linalg-bufferize"]),
        ("$DEMO_MLIR_OPT --std-expand", ["unknown-pass std-expand"]),
        ("another-tool --linalg-bufferize", []),
        ("sil-opt -cse -inline -sccp=1", []),
    ],
)
def test_commands(source, line, findings):
    assert found(source("a.sh", f"{line} a.mlir\n")) == findings


@pytest.mark.parametrize(
    ("line", "known", "reason"),
    [
        ("demo-opt --demo-fuse --demo-lower", "whole", ""),
        ("demo-opt --demo-fuse --elsewhere", "part", "known to define `elsewhere`"),
        ("sil-opt -inline", "none", "nothing shows that `sil-opt` is built on MLIR"),
    ],
)
def test_what_goes_unchecked_is_said(source, line, known, reason):
    scanned = source("a.sh", f"{line} a.mlir\n")
    covered = coverage(scanned.sites[0], [Release(22)], scanned.settings.library)
    assert covered.known == known and [reason in gap.reason for gap in covered.unknown] == [True] * bool(
        reason
    )


PYTHON = "from demo.passmanager import PassManager\npm = PassManager({})\npm.add({})\n"
CPP = '#include "mlir/Pass/PassManager.h"\nvoid f(OpPassManager &pm) {{ {}; }}\n'
APPLY = "%1 = transform.apply_registered_pass {} : (!transform.any_op) -> !transform.any_op\n"
REPRODUCER = '{{-# external_resources: {{ mlir_reproducer: {{ pipeline: "{}", verify_each: true }} }} #-}}\n'
PLACES = [
    ("a.py", PYTHON.format("", '"cse,{}"')),
    ("a.py", PYTHON.format('"builtin.module"', 'pipeline="{}"')),
    ("a.cpp", CPP.format('mlir::parsePassPipeline("cse,{}", pm)')),
    ("a.cpp", CPP.format('auto made = parsePassPipeline("builtin.module({})")')),
    ("a.c", CPP.format('mlirOpPassManagerAddPipeline(pm, mlirStringRefCreateFromCString("{}"), say, 0)')),
    ("a.mlir", APPLY.format('"{}" to %0')),
    ("a.mlir", REPRODUCER.format("builtin.module({})")),
]


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), str.rstrip])
@pytest.mark.parametrize(("path", "template"), PLACES)
def test_a_lost_pass_is_found_and_renamed_in_each_place(source, path, template, save):
    old, new = (save(template.replace("{}", f"convert-scf-to-{name}")) for name in ("std", "cf"))
    assert found(source(path, old)) == ["unknown-pass convert-scf-to-std"]
    assert apply_edits(old, migrate(source(path, old), unsafe=True).edits) == new
    assert found(source(path, new)) == []


@pytest.mark.parametrize(
    ("path", "text", "findings"),
    [
        ("a.py", PYTHON.format('"builtin.module"', '"demo-fuse"'), ["wrong-anchor demo-fuse"]),
        ("a.py", PYTHON.format('"func.func"', '"demo-fuse"'), []),
        ("a.py", PYTHON.format("anchor", '"demo-fuse"'), []),
        ("a.py", PYTHON.format("", '"cse"') + 'seen = set()\nseen.add("std-expand")\n', []),
        ("a.py", 'from qiskit import PassManager\npm = PassManager()\npm.add("std-expand")\n', []),
        ("a.mlir", APPLY.format('"tosa-to-linalg" to %0'), []),
        ("a.mlir", "// " + APPLY.format('"std-expand" to %0'), []),
        ("a.mlir", APPLY.format('"demo-fuse" with options = {"size" = "big"} to %0'), ["option-value big"]),
        ("a.mlir", APPLY.format('"demo-fuse" with options = {"size" = %n} to %0'), []),
        ("a.mlir", APPLY.format('"demo-fuse" to %0 {options = "depth=1"}'), ["unknown-option depth"]),
    ],
)
def test_anchors_and_options_in_those_places(source, path, text, findings):
    assert found(source(path, text)) == findings


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.sh",
            "demo-opt --linalg-bufferize --func-bufferize a",
            "demo-opt --one-shot-bufferize --func-bufferize a",
        ),
        ("a.py", PYTHON.format("", '"linalg-bufferize"'), None),  # the rest of the run is in other calls
    ],
)
def test_only_a_whole_run_of_upstream_passes_is_merged(source, path, before, after):
    assert migrate(source(path, before)).edits == ()
    assert apply_edits(before, migrate(source(path, before), unsafe=True).edits) == (after or before)


@pytest.mark.parametrize("name", ["cse", "convert-scf-to-std"])
def test_the_real_tool_reads_the_ir_alike(real, source, name):
    script = (
        "module attributes {transform.with_named_sequence} {\n"
        "transform.named_sequence @__transform_main(%top: !transform.any_op) {\n"
        '%0 = transform.structured.match ops{["func.func"]} in %top\n'
        "  : (!transform.any_op) -> !transform.any_op\n"
        + APPLY.format(f'"{name}" to %0')
        + "transform.yield }\nfunc.func private @f() }\n"
    )
    reproducer = "module {}\n" + REPRODUCER.format(f"builtin.module({name})")
    for flag, text in [("--transform-interpreter", script), ("--run-reproducer", reproducer)]:
        refused = run(real("mlir-opt", 22), ["mlir-opt", flag], text).returncode != 0
        assert refused == bool(found(source("a.mlir", text))) == (name != "cse")
