"""The port of managers that cannot be followed: each call is rewritten where it stands."""

import json
import subprocess
from pathlib import Path

import pytest

from pipelint.findings import checking
from pipelint.findings.inventory import tally
from pipelint.model import apply_edits
from tests.llvm.test_api_catalog import canonical
from tests.ports.test_findings import GVN, MADE, RUN, in_c, in_cpp
from tests.ports.test_rewrites import MODULE, migrated, source_of

PROGRAMS = {
    path.name: path.read_text() for path in sorted(Path(__file__).with_name("unfollowed").glob("*.*"))
}
KEPT = f"{MADE}while (x--) LLVMAddGVNPass(pm);{RUN}"


def ported(name, release=22):
    return migrated(name, PROGRAMS[name], release=release)


@pytest.fixture
def fixed(run, tmp_path):
    """Gives what `migrate` says, and the files afterwards."""

    def fix(files, *words):
        output = run(files, "migrate", "--fix", "--unsafe", *words).output
        return output, {name: (tmp_path / name).read_text() for name in files}

    return fix


@pytest.mark.parametrize("name", PROGRAMS)
def test_one_unsafe_run_leaves_nothing_to_do_or_to_doubt(name):
    text, after = PROGRAMS[name], ported(name)
    assert migrated(name, text, unsafe=False) == text
    assert checking.check(source_of(name, after)) == []
    assert migrated(name, after) == after
    assert tally(source_of(name, after))[1:] == ((1, 0) if name == "own.cpp" else (0, 0))


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.parametrize(
    "saved",
    [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text, lambda text: text[:-1]],
    ids=["crlf", "bom", "no-final-newline"],
)
def test_files_as_people_save_them(name, saved):
    assert migrated(name, saved(PROGRAMS[name])) == saved(ported(name))


@pytest.mark.parametrize("name", ["helper.c", "engine.py", "sys.rs", "engine.go"])
def test_the_fix_of_a_finding_is_the_whole_port(name):
    findings = checking.check(source_of(name, PROGRAMS[name]))
    [fix] = {finding.fix for finding in findings if finding.fix}
    assert not fix.safe and apply_edits(PROGRAMS[name], fix.edits) == ported(name)


@pytest.mark.parametrize("name", ["helper.c", "member.c"])
def test_the_new_code_gives_the_ir_of_the_old(built, name):
    text = PROGRAMS[name].replace(
        "while (LLVMRunPassManager(pm, module))", "if (LLVMRunPassManager(pm, module))"
    )
    old, new = built(name, text, 14), built(name, migrated(name, text, release=16), 14)
    newest = built(name, migrated(name, text), 22)
    for level in (0, 1):
        assert canonical(old(MODULE, level)) == canonical(new(MODULE, level))
        assert old(MODULE, level).count("alloca") == newest(MODULE, level).count("alloca")


def test_a_run_until_nothing_changes_ends(built):
    assert "define" in built("helper.c", ported("helper.c"), 22)(MODULE, 1)


def test_own_passes_see_what_they_saw(built):
    old, new = built("own.cpp", PROGRAMS["own.cpp"], 14), built("own.cpp", ported("own.cpp"), 22)
    for level in (0, 1):
        before, after = (
            [
                line.partition("(")[0]
                for line in run(MODULE, level).splitlines()
                if line.startswith(("; f", "define"))
            ]
            for run in (old, new)
        )
        assert before == after


@pytest.mark.parametrize("release", [20, 22])
def test_llvmlite_runs_its_default_pipeline_twice(real, release):
    use = (
        'module = binding.parse_assembly("define i32 @f() {\\n %slot = alloca i32\\n ret i32 0\\n}")\n'
        "engine = Engine(2)\nprint(engine.optimize(module), engine.optimize(module), module)\n"
    )
    output = subprocess.check_output([real("llvmlite", release), "-c", ported("engine.py", release) + use])
    assert output.startswith(b"True False") and b"alloca" not in output


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("helper.c", 'addPassPipeline(pm, "function(mem2reg)"); /* first, so that there are values */'),
        ("helper.c", '#define TIDY(pm) addPassPipeline(pm, "function(simplifycfg)")'),
        ("own.cpp", 'Passes.add(wrapFunctionPipeline("adce")); // before the second count'),
        ("own.cpp", "Passes.add(createPromoteMemoryToRegisterPass());"),
        ("own.cpp", "initializeCore(Registry);"),
        ("engine.py", "self.passes.add_simplify_cfg_pass()  # again and again"),
        ("engine.go", "e.functions.Run(mod)"),
        ("engine.go", "func (p passPipeline) Run(mod ll.Module) bool {"),
        ("inkwell.rs", "passes.set_target_machine(&machine);"),
        ("sys.rs", 'add_pipeline_alias_analysis(pm, "tbaa");'),
    ],
)
def test_new_calls(name, line):
    assert line in map(str.strip, ported(name).splitlines())


@pytest.mark.parametrize("name", ["helper.c", "own.cpp", "engine.go", "inkwell.rs", "sys.rs"])
def test_the_text_of_a_new_call_is_checked(name):
    after = ported(name)
    for old in ('"globaldce"', '"function(mem2reg)"', '"function(gvn)"'):
        after = after.replace(old, '"no-such-pass"')
    assert {finding.rule for finding in checking.check(source_of(name, after))} == {"unknown-pass"}


SHARED = {
    "jit.h": "#include <llvm-c/Core.h>\nLLVMPassManagerRef make(void);\n",
    "make.c": '#include "jit.h"\n'
    f"LLVMPassManagerRef make(void) {{\n{MADE}LLVMAddGVNPass(pm);\nreturn pm;\n}}\n",
    "run.c": '#include "jit.h"\n'
    "void run(LLVMPassManagerRef pm, LLVMModuleRef m) { LLVMRunPassManager(pm, m); }\n",
}


def test_files_that_share_a_manager_change_together(fixed):
    output, after = fixed(SHARED, "make.c")
    assert after == SHARED and "not among the files given" in output
    output, after = fixed(SHARED)
    assert "{ runPassPipeline(pm, m); }" in after["run.c"] and "1 command fixed in 2 files" in output


def test_the_modules_of_a_crate_share_one_stand_in(fixed):
    other = "use inkwell::passes::PassManager;\npub fn f<T>(_: &PassManager<T>) {}\n"
    _, after = fixed(
        {"src/main.rs": "mod a;\nmod b;\n", "src/a.rs": PROGRAMS["inkwell.rs"], "src/b.rs": other}
    )
    assert after["src/b.rs"] == "pub fn f<T>(_: &crate::PassPipeline<T>) {}\n"
    assert [name for name, text in after.items() if "mod pass_pipeline" in text] == ["src/main.rs"]


def test_a_package_has_one_stand_in_and_no_unused_import(fixed):
    other = 'package main\n\nimport (\n\t"tinygo.org/x/go-llvm"\n)\n\nvar spare llvm.PassManager\n'
    _, after = fixed({"a.go": PROGRAMS["engine.go"], "b.go": other})
    assert after["b.go"] == "package main\n\nimport (\n)\n\nvar spare passPipeline\n"


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.c": in_c(f"{GVN}\nof_a_library(pm);")}, "`of_a_library` is handed its manager"),
        ({"a.c": in_c(f"{KEPT}\nLLVMAddTargetLibraryInfo(0, pm);")}, "needs a real legacy manager"),
        ({"a.c": in_c(f"{KEPT}\nADD(GVN);", "#define ADD(x) LLVMAdd##x##Pass(pm)")}, "needs a real legacy"),
        ({"a.c": in_c(f"{KEPT}\nLLVMAddLoopRerollPass(pm);")}, "no pass takes the place"),
        ({"a.c": in_c(KEPT, "int PassPipeline;")}, "needs the name `PassPipeline`"),
        (
            {"a.c": in_c(f"{KEPT}\n#if LLVM_VERSION_MAJOR < 15\nLLVMAddSCCPPass(pm);\n#endif")},
            "under a release test",
        ),
        (
            {**SHARED, "own.cpp": "#include <llvm/IR/LegacyPassManager.h>\nvoid add(LLVMPassManagerRef);\n"},
            "own.cpp may be handed its manager",
        ),
        (
            {
                "a.cpp": in_cpp(
                    "PassManagerBuilder B;\nB.addExtension(E, f);\nB.populateModulePassManager(PM);"
                )
            },
            "its builder has extensions",
        ),
        (
            {"a.cpp": in_cpp("PassManagerBuilder B;\nB.RerollLoops = 1;\nB.populateModulePassManager(PM);")},
            "no such option as `RerollLoops`",
        ),
        (
            {
                "a.cpp": in_cpp(
                    "PM.add(createAddressSanitizerFunctionPass());\n"
                    "PM.add(createModuleAddressSanitizerLegacyPassPass());"
                )
            },
            "takes the place of both",
        ),
        ({"a.go": PROGRAMS["engine.go"].replace("ll.", "")}, "cannot rewrite it"),
        ({"a.rs": f"mod inner {{\n{PROGRAMS['sys.rs']}}}\n"}, "inner module"),
        (
            {"a.rs": PROGRAMS["inkwell.rs"], "b.rs": "use inkwell::*;\nfn f(_: PassManager<T>) {}\n"},
            "b.rs means",
        ),
        ({"a.cpp": in_cpp("add(createSCCPPass);")}, "is not called where it is named"),
        (
            {"a.py": PROGRAMS["engine.py"] + '        getattr(self.passes, f"add_{x}_pass")()\n'},
            "by their names",
        ),
        ({"a.go": PROGRAMS["engine.go"].replace("RunFunc(fn)", "RunFunc(fn)\nprint(1)")}, "single functions"),
        (
            {
                "a/a.go": PROGRAMS["engine.go"],
                "b/b.go": 'package b\nimport "x/llvm"\nvar P llvm.PassManager\n',
            },
            "several packages",
        ),
    ],
)
def test_what_no_stand_in_can_do_is_left_with_its_reason(fixed, files, reason):
    output, after = fixed(files)
    assert after == files and reason in output


def test_two_passes_that_became_one_both_stay_however_often_it_is_run(fixed):
    adders = [
        f"void add{kind}(legacy::PassManager &PM) {{ PM.add({factory}()); }}\n"
        for kind, factory in [
            ("Functions", "createAddressSanitizerFunctionPass"),
            ("Globals", "createModuleAddressSanitizerLegacyPassPass"),
            ("Threads", "createThreadSanitizerLegacyPassPass"),
        ]
    ]
    _, once = fixed(
        {"a.cpp": "#include <llvm/IR/LegacyPassManager.h>\nusing namespace llvm;\n" + "".join(adders)}
    )
    assert [adder in once["a.cpp"] for adder in adders] == [True, True, False]
    assert fixed(once)[1] == once


def test_the_removal_of_a_header_speaks_of_no_manager(fixed):
    output, after = fixed({"a.cpp": '#include "llvm/Transforms/Instrumentation.h"\nint x;\n'})
    assert "llvm/Transforms/Instrumentation.h" not in after["a.cpp"]
    assert "declared more than passes" in output and "may use the manager" not in output


def test_a_builder_and_a_macro_in_cpp_leave_no_doubt():
    body = "PassManagerBuilder B;\nTM->adjustPassManager(B);\nB.populateModulePassManager(PM);\nPM.run(M);"
    after = migrated("a.cpp", in_cpp(body, "#define TIDY(P) P.add(llvm::createSCCPPass())"))
    assert "B.Machine = &*TM;" in after and 'TIDY(P) P.add(wrapFunctionPipeline("sccp"))' in after
    assert tally(source_of("a.cpp", after))[1:] == (0, 0)


def test_a_comment_above_a_call_that_is_joined_names_its_pass():
    calls = "// Tidy.\nLLVMAddSCCPPass(pm);\n// It is slow.\nLLVMAddGVNPass(pm);\n"
    calls += "// Add(pm);\nLLVMAddLICMPass(pm);"
    assert "// Tidy.\n// gvn: It is slow.\n// Add(pm);\n" in migrated("a.c", in_c(MADE + calls + RUN))


def test_a_pass_that_prints_keeps_its_stream():
    text = in_cpp("PM.add(createSCCPPass());\nPM.add(createPrintModulePass(outs()));\nPM.run(M);")
    assert "PM.add(createPrintModulePass(outs()));" in migrated("a.cpp", text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#include <llvm/Transforms/Coroutines.h>\nint x;\n", "int x;\n"),
        (
            "#include <llvm/Transforms/Instrumentation.h>\n",
            "#include <llvm/Transforms/Utils/Instrumentation.h>\n",
        ),
        (
            "// llvm\nvoid f(PassRegistry &r) {\n  if (x) initializeCoroutines(r);\n}\n",
            "// llvm\nvoid f(PassRegistry &r) {\n  if (x) {}\n}\n",
        ),
    ],
)
def test_what_nothing_needs_goes_with_unsafe(before, after):
    assert (migrated("a.cpp", before, unsafe=False), migrated("a.cpp", before)) == (before, after)


def test_an_initializer_of_the_project_stays(check):
    own = "namespace llvm { void initializeScalarizerPass(PassRegistry &); }\n"
    assert check({"a.cpp": in_cpp("llvm::initializeScalarizerPass(R);"), "own.h": own}) == []


def test_a_copy_of_a_pass_keeps_its_registration(fixed):
    definition = 'INITIALIZE_PASS(SCCPLegacyPass, "a", "", 0, 0);'
    files = {"a.cpp": in_cpp("initializeSCCPLegacyPassPass(R);", definition)}
    output, after = fixed(files)
    assert after == files and "has to declare" in output


def test_a_registry_that_has_another_use_stays(fixed):
    files = {"a.c": in_c("initialize_mine(LLVMGetGlobalPassRegistry());")}
    assert fixed(files)[1] == files


@pytest.mark.parametrize(
    "body",
    [
        "void f(int x) {\nif (x) PM.add(createSCCPPass()); else PM.add(createAggressiveDCEPass());\n}",
        "void f(int x) {\nswitch (x) {\ncase 1: PM.add(createSCCPPass()); break;\n"
        "case 2: PM.add(createAggressiveDCEPass()); break;\n}\n}",
        "void f(int x) {\nif (x) { PM.add(createSCCPPass()); return; }\n"
        "PM.add(createAggressiveDCEPass());\n}",
        "void f() { jit->PM.add(createSCCPPass()); }\nvoid g() { jit->PM.add(createAggressiveDCEPass()); }",
        "legacy::PassManager *PM;\nvoid make() { PM = new legacy::PassManager; }\n"
        "void f() { PM->add(createSCCPPass()); }\nvoid g() { PM->add(createAggressiveDCEPass()); }",
    ],
    ids=["else", "switch", "return", "member", "global"],
)
def test_passes_that_never_run_together_are_not_one_pipeline(run, body):
    files = {"a.cpp": f"using namespace llvm;\n{body}\n"}
    sites = json.loads(run(files, "sites", "--output-format", "json").stdout)
    said = json.dumps(sites) + run({}, "check").output
    assert "sccp" in said and "sccp,adce" not in said


@pytest.mark.parametrize(
    ("inliner", "is_said"), [("", True), ("B.Inliner = createFunctionInliningPass();", False)]
)
def test_a_default_pipeline_inlines_unasked(run, inliner, is_said):
    text = in_cpp(f"PassManagerBuilder B;\n{inliner}\nB.populateModulePassManager(PM);\nPM.run(M);")
    assert ("inlines even where the builder did not" in run({"a.cpp": text}, "migrate").output) == is_said


def test_a_hint_has_the_level_and_the_alias_of_the_code(run):
    text = PROGRAMS["engine.go"].replace("RunFunc(fn)", "RunFunc(fn)\nprint(1)").replace("level", "effort")
    output = run({"a.go": text}, "check").output
    assert "strconv.Itoa(int(effort))" in output and "ll.NewPassBuilderOptions()" in output


def test_go_keeps_a_variable_that_only_an_option_used():
    text = (
        'package a\nimport "x/llvm"\nfunc f(mod llvm.Module) {\nlimit := uint(9)\n'
        "b := llvm.NewPassManagerBuilder()\n"
        "b.UseInlinerWithThreshold(limit)\npm := llvm.NewPassManager()\nb.Populate(pm)\npm.Run(mod)\n}\n"
    )
    after = migrated("a.go", text)
    assert "Threshold(limit)" in after and "llvm.NewPassManager" not in after


def test_rust_casts_a_whole_expression_once():
    text = (
        "use llvm_sys::core::*;\nunsafe fn f(m: M, n: u32) {\nlet b = LLVMPassManagerBuilderCreate();\n"
        "LLVMPassManagerBuilderSetOptLevel(b, n as _);\n"
        "LLVMPassManagerBuilderUseInlinerWithThreshold(b, n * 75);\n"
        "let pm = LLVMCreatePassManager();\nLLVMPassManagerBuilderPopulateModulePassManager(b, pm);\n"
        "LLVMRunPassManager(pm, m);\n}\n"
    )
    after = migrated("a.rs", text)
    assert ", n as u32)" in after and "(n * 75) as _" in after
