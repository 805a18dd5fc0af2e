"""What the legacy manager did unasked, which a port has to keep or else own up to."""

import subprocess

import pytest

from tests.ports.test_findings import MADE, RUN, in_c
from tests.ports.test_rewrites import PROGRAMS, migrated

PUNNING = b"""
define i32 @pun(i32* %int, float* %real) {
  store i32 7, i32* %int, !tbaa !3
  store float 1.0, float* %real, !tbaa !4
  %again = load i32, i32* %int, !tbaa !3
  ret i32 %again
}
!0 = !{!"types"}
!1 = !{!"whole", !0}
!2 = !{!"real", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
"""
TBAA, SCOPED = "LLVMAddTypeBasedAliasAnalysisPass(pm);", "LLVMAddScopedNoAliasAAPass(pm);"
GVN = "LLVMAddGVNPass(pm);"


def with_calls(*calls):
    text = in_c(MADE + "\n".join(calls) + RUN, "#include <llvm-c/Transforms/Scalar.h>")
    return text.replace("void f(", "void optimize(")


@pytest.mark.parametrize(
    ("name", "text", "is_folded"),
    [
        ("a.c", with_calls(GVN), False),
        ("a.c", with_calls(GVN, TBAA), True),
        ("a.cpp", PROGRAMS["factories.cpp"].replace("createSCCPPass", "createNewGVNPass"), False),
    ],
    ids=["c", "c-with-tbaa", "cpp"],
)
def test_types_tell_pointers_apart_only_if_they_did(built, name, text, is_folded):
    old, new = built(name, text, 14), built(name, migrated(name, text, unsafe=False), 22)
    assert ("ret i32 7" in old(PUNNING)) == ("ret i32 7" in new(PUNNING)) == is_folded


@pytest.mark.parametrize(
    ("calls", "chosen"),
    [
        ([GVN], ['"basic-aa"']),
        ([SCOPED, GVN], ['"basic-aa,scoped-noalias-aa"']),
        ([TBAA, SCOPED, GVN], []),
        (["LLVMAddSCCPPass(pm);"], []),
    ],
)
def test_the_alias_pipeline_is_set_where_it_matters(calls, chosen):
    after = migrated("a.c", with_calls(*calls), unsafe=False)
    assert "LLVMRunPasses(" in after
    assert [line.split()[-1][:-2] for line in after.splitlines() if "SetAAPipeline" in line] == chosen


@pytest.mark.parametrize(
    ("name", "text", "release", "said"),
    [
        ("a.c", with_calls(GVN), 19, "before LLVM 20"),
        ("a.rs", PROGRAMS["sys.rs"], 19, "before LLVM 20"),
        ("a.c", with_calls(f"if (x) {TBAA}", GVN), 22, "not every run comes after it"),
        ("a.rs", PROGRAMS["inkwell.rs"], 22, "`!tbaa`"),
        ("a.go", PROGRAMS["optimize.go"].partition("func build")[0], 22, "`!tbaa`"),
        ("a.py", PROGRAMS["jit.py"].partition("def build")[0].replace("sroa", "sink"), 22, "`!tbaa`"),
    ],
    ids=["c", "llvm-sys", "condition", "inkwell", "go", "llvmlite"],
)
def test_a_port_that_cannot_keep_the_alias_analyses_is_unsafe(run, name, text, release, said):
    output = run({name: text}, "migrate", "--to", release).output
    assert "needs --unsafe: " in output and said in output


def test_the_port_in_cpp_loads_a_lazy_function(built, real):
    bitcode = subprocess.check_output([real("opt", 14), "-o", "-"], input=PUNNING)
    ported = built("a.cpp", migrated("factories.cpp", unsafe=False), 22)
    assert "ret i32 %again" in ported(bitcode)


ON_A_FUNCTION = """use inkwell::{module::Module, passes::PassManager, values::FunctionValue};
pub fn tidy<'a>(module: &Module<'a>, function: FunctionValue<'a>) {
    let manager = PassManager::create(module);
    manager.add_sccp_pass();
    manager.run_on(&function);
}
"""


@pytest.mark.parametrize(
    ("other", "text", "is_safe"),
    [
        ("load.c", "void g() { LLVMGetBitcodeModule2(buffer, &module); }", False),
        ("load.cpp", "auto g() { return llvm::getLazyIRFileModule(path, error, context); }", False),
        ("load.rs", "fn g() { LLVMGetBitcodeModuleInContext2(context, buffer, &mut module); }", False),
        ("load.c", "void g() { LLVMParseBitcode2(buffer, &module); }", True),
        ("sys.rs", 'extern "C" { pub fn LLVMGetBitcodeModule2(b: B, m: M) -> LLVMBool; }', True),
    ],
)
def test_a_function_manager_in_c_is_unsafe_beside_a_lazy_loader(run, tmp_path, other, text, is_safe):
    result = run({"a.c": PROGRAMS["functions.c"], other: text}, "migrate", "--fix", "a.c")
    assert ("LLVMRunPasses" in (tmp_path / "a.c").read_text()) == is_safe == ("lazily" not in result.output)


@pytest.mark.parametrize(
    ("cargo", "is_safe"),
    [
        ('[dependencies]\ninkwell = { version = "0.8", features = ["llvm21-1"] }', False),
        ('[dependencies]\ninkwell = { git = "x" }\nlog = { version = "0.9" }', False),
        ('[dependencies.inkwell]\ngit = "x"\n[dependencies.log]\nversion = "0.9"', False),
        ('[workspace.dependencies]\ninkwell = { features = ["llvm21-1"], version = "0.10" }', True),
        ('[dependencies.inkwell]\nfeatures = ["llvm22-1"]\nversion = "=0.9.0"', True),
        ('[dependencies]\ninkwell = "0.9"', True),
    ],
)
def test_passes_on_a_function_need_a_recent_inkwell(run, tmp_path, cargo, is_safe):
    result = run({"Cargo.toml": cargo, "src/a.rs": ON_A_FUNCTION}, "migrate", "--fix")
    is_ported = "function.run_passes" in (tmp_path / "src/a.rs").read_text()
    assert is_ported == is_safe == ("needs inkwell 0.9" not in result.output)


IN_GO = """package a

import "a/llvm"

func f(m llvm.Module) {
	p := llvm.NewPassManager()
	p.AddSCCPPass()
	p.Run(m)
}
"""
IN_PYTHON = "import llvmlite.binding as llvm\ndef f(manager):\n    manager.add_gvn_pass()\n"


@pytest.mark.parametrize(
    ("name", "text", "other", "definition", "binding", "own"),
    [
        (
            "a.rs",
            ON_A_FUNCTION,
            "v/b.rs",
            "pub fn add_sccp_pass(&self) {\n%s\n}\n",
            "LLVMAddSCCPPass(self.0)",
            "self.push(1)",
        ),
        (
            "a.go",
            IN_GO,
            "llvm/b.go",
            "package llvm\nfunc (p P) AddSCCPPass() { %s }\n",
            "C.LLVMAddSCCPPass(p.C)",
            "/* LLVMAddSCCPPass */",
        ),
        (
            "a.py",
            IN_PYTHON,
            "v/b.py",
            "class P:\n  def add_gvn_pass(self):\n    %s\n",
            "lib.LLVMPY_AddGVNPass(self)",
            "pass",
        ),
    ],
    ids=["inkwell", "go", "llvmlite"],
)
def test_a_copy_of_a_binding_is_not_the_projects_own(check, name, text, other, definition, binding, own):
    assert len(check({name: text, other: definition % binding}, name)) == 1
    assert check({other: definition % own}, name) == []


def test_a_copy_of_a_binding_may_be_too_old_for_the_port(run):
    copy = "package llvm\nfunc (p P) AddSCCPPass() { C.LLVMAddSCCPPass(p.C) }\n"
    assert "binding in llvm is too old" in run({"a.go": IN_GO, "llvm/b.go": copy}, "migrate", "a.go").output
    newer = {"llvm/c.go": "package llvm\nfunc (m M) RunPasses() { C.LLVMRunPasses(m.C) }\n"}
    assert "too old" not in run(newer, "migrate", "a.go").output
