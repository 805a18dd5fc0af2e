"""What `check` says of the legacy pass API, and what it leaves to a person."""

import json

import pytest

from tests.ports.test_rewrites import PROGRAMS

CMAKE = "find_package(LLVM)\nif(LLVM_VERSION_MAJOR LESS 17)\n  add_library(a old.c)\nendif()\n"


def in_c(body, before=""):
    return f"#include <llvm-c/Core.h>\n{before}\nvoid f(LLVMModuleRef m, int x) {{\n{body}\n}}\n"


def in_cpp(body, before=""):
    head = '#include "llvm/IR/LegacyPassManager.h"\nusing namespace llvm;'
    return f"{head}\n{before}\nvoid f(Module &M) {{\nlegacy::PassManager PM;\n{body}\n}}\n"


MADE = "LLVMPassManagerRef pm = LLVMCreatePassManager();\n"
RUN = "\nLLVMRunPassManager(pm, m);"
GVN = f"{MADE}LLVMAddGVNPass(pm);{RUN}"


@pytest.mark.parametrize(
    ("files", "pipeline"),
    [
        ({"a.c": in_c(GVN)}, "gvn"),
        (
            {
                "a.c": in_c(
                    f"{MADE}clean(pm);\nLLVMAddGlobalDCEPass(pm);{RUN}",
                    "static void clean(LLVMPassManagerRef p) { LLVMAddGVNPass(p); }",
                )
            },
            "function(gvn),globaldce",
        ),
        (
            {"a.cpp": in_cpp("PM.add(createSCCPPass());\nPM.add(new Mine());\nPM.run(M);")},
            "function(sccp),[Mine]",
        ),
        ({"a.c": in_c(GVN, "void g() {" + "for (EACH(a, b)) { ++b; }" * 4 + "}")}, "gvn"),
        ({"a.cpp": in_cpp("PM.add(createGVNPass(false));\nPM.run(M);")}, "gvn"),
        ({"a.rs": PROGRAMS["inkwell.rs"]}, "mem2reg,gvn,simplifycfg"),
        ({"a.go": PROGRAMS["optimize.go"]}, "mem2reg,gvn,simplifycfg"),
        ({"a.py": PROGRAMS["jit.py"].replace("llvm.initialize()", "")}, "sroa,dce,simplifycfg"),
        ({"old.c": in_c(GVN), "CMakeLists.txt": CMAKE.replace("LESS", "GREATER")}, "gvn"),
    ],
)
def test_an_error_gives_the_release_and_the_pipeline(check, files, pipeline):
    first = check(files, "--llvm", 22)[0]
    assert (first["rule"], first["severity"]) == ("removed-pass-api", "error")
    assert "was removed in" in first["message"]
    assert f"amounts to `{pipeline}`" in first["message"]


@pytest.mark.parametrize(
    "files",
    [
        {"a.c": in_c(f"#if LLVM_VERSION_MAJOR < 17\n{GVN}\n#endif")},
        {"old.c": in_c(GVN), "CMakeLists.txt": CMAKE},
        {
            "lib/old.c": in_c(GVN),
            "lib/CMakeLists.txt": "if(IS_OLD)\n  add_library(a old.c)\nendif()\n",
            "probe/CMakeLists.txt": "set(IS_OLD OFF PARENT_SCOPE)\nif(LLVM_VERSION_MAJOR LESS 17)\n"
            "  set(IS_OLD ON PARENT_SCOPE)\nendif()\n",
            "CMakeLists.txt": "if(LLVM_FOUND)\nadd_subdirectory(probe)\nadd_subdirectory(lib)\nendif()\n",
        },
        {
            "old.c": in_c(GVN),
            "CMakeLists.txt": "function(keep out value)\n  set(${out} ${value} PARENT_SCOPE)\nendfunction()\n"
            "keep(V ${LLVM_VERSION_MAJOR})\nif(LLVM_FOUND)\nendif()\n"
            "if(V LESS 17)\n  add_library(a old.c)\nendif()\n",
        },
        {"a.cpp": in_cpp("TM->addPassesToEmitFile(PM, Out, nullptr, Kind);\nPM.run(M);")},
        {"a.cpp": in_cpp("PM.add(createSCCPPass());\nPM.run(M);"), "mine.h": "Pass *createSCCPPass();\n"},
        {"a.cpp": "// for LLVM\nvoid f(mlir::PassManager &pm) { pm.addPass(mlir::createSCCPPass()); }\n"},
        {"a.c": "#if 0\n#include <llvm-c/Transforms/Scalar.h>\n#endif\n"},
        {
            "old.c": in_c(GVN),
            "CMakeLists.txt": "add_library(a $<$<VERSION_LESS:${LLVM_VERSION_MAJOR},17>:old.c>)",
        },
        {"a.c": in_c("// LLVMAddGVNPass(pm);")},
        {"a.go": "//go:build llvm14\n\n" + PROGRAMS["optimize.go"]},
    ],
)
def test_silence(check, files):
    assert check(files, "--llvm", 22) == []


def test_a_call_that_still_exists_is_reported_on_request(check):
    files = {"a.c": in_c(GVN)}
    assert check(files, "--llvm", 16) == []
    [found] = check(files, "--llvm", 16, "--select", "legacy-pass-manager")
    assert (found["rule"], found["severity"]) == ("legacy-pass-manager", "warning")


def test_a_header_alone_is_reported(check):
    [found] = check({"a.h": '#include "llvm/Transforms/IPO/PassManagerBuilder.h"\n'}, "--llvm", 17)
    assert "PassManagerBuilder.h` was removed in LLVM 17" in found["message"]


@pytest.mark.parametrize(("feature", "errors"), [("llvm14-0", 0), ("llvm18-1", 1)])
def test_a_binding_names_the_release(check, feature, errors):
    cargo = f'[dependencies]\ninkwell = {{ version = "0.5", features = ["{feature}"] }}\n'
    assert len(check({"Cargo.toml": cargo, "src/a.rs": PROGRAMS["inkwell.rs"]})) == errors


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.c", in_c(f"{GVN}\nkeep(pm);"), "`keep` is handed its manager"),
        (
            "a.c",
            in_c(f"{MADE}ADD(GVN);\nLLVMAddGVNPass(pm);{RUN}", "#define ADD(x) LLVMAdd##x##Pass(pm)"),
            "needs a real legacy manager",
        ),
    ],
)
def test_what_cannot_be_rewritten_is_reported_once_with_code(run, tmp_path, name, text, reason):
    result = run({name: text}, "migrate", "--fix", "--unsafe")
    assert (tmp_path / name).read_text() == text
    assert result.output.count("error[removed-pass-api]") == 1 and reason in result.output
    assert "LLVMRunPasses(" in result.output or "parsePassPipeline(" in result.output


def test_each_manager_of_one_builder_gets_its_own_code(check):
    text = PROGRAMS["optimize.go"].replace(
        "\tbuilder.Populate(pm)\n",
        "\tif level > 1 {\n\t\tbuilder.UseInlinerWithThreshold(9)\n\t}\n"
        "\tfm := llvm.NewFunctionPassManagerForModule(mod)\n\tbuilder.PopulateFunc(fm)\n\tfm.RunFunc(f)\n"
        "\tbuilder.Populate(pm)\n",
    )
    helps = [found["message"].partition("help:")[2] for found in check({"a.go": text}, "--llvm", 22)[1:]]
    assert sorted(("default<" in each, "early-cse" in each) for each in helps) == [
        (False, True),
        (True, False),
    ]


def test_verify_runs_the_flags_against_the_pipeline(run, real, tmp_path):
    tools = ["--from-opt", real("opt", 14), "--to-opt", real("opt", 17)]
    result = run(
        {"a.c": in_c(GVN)}, "migrate", "--fix", "--unsafe", "--verify", "--from", 14, "--to", 17, *tools
    )
    assert result.exit_code == 0 and "LLVMRunPasses(" in (tmp_path / "a.c").read_text()
    assert "verify: a.c: same module from opt 14 and opt 17" in result.output


def test_a_call_in_a_macro_is_listed_as_not_checked(run, check):
    files = {"a.h": "#define ADD(pm) \\\n  pm.add(llvm::createSCCPPass())\n"}
    [site] = json.loads(run(files, "sites", "--output-format", "json").stdout)
    assert (site["kind"], site["known"], site["line"], check(files)) == ("api", "none", 2, [])


@pytest.mark.parametrize(("header", "errors"), [("IPO.h", 1), ("IPO/GlobalDCE.h", 0)])
def test_a_factory_that_is_back_in_another_header(check, header, errors):
    text = in_cpp("PM.add(createGlobalDCEPass());\nPM.run(M);", f'#include "llvm/Transforms/{header}"')
    found = check({"a.cpp": text}, "--llvm", 22)
    assert ["back in 22, in `llvm/Transforms/IPO/GlobalDCE.h`" in each["message"] for each in found] == [
        True
    ] * errors


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.c", in_c(f"{MADE}LLVMAddGVNPass(pm);\nMORE_PASSES();{RUN}"), "may be a macro"),
        ("a.py", PROGRAMS["jit.py"].replace("add_sroa", "add_gvn"), "`newgvn` is another pass"),
        ("a.py", PROGRAMS["jit.py"].replace("size_level = 2", "size_level = 1"), "size level is dropped"),
    ],
)
def test_what_is_not_safe_says_why(run, name, text, said):
    assert said in run({name: text}, "migrate").output


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.c", in_c(f"{MADE}while (x--) LLVMAddGVNPass(pm);{RUN}")),
        ("a.c", in_c(f"{MADE}LLVMAddGVNPass(pm);\nx = LLVMRunPassManager(pm, m);")),
        ("a.c", in_c(f"{MADE}again:\n;\nLLVMAddGVNPass(pm);\nif (x--) goto again;{RUN}")),
        ("a.cpp", in_cpp("PM.add(createSCCPPass());\nPM.add(new Mine());\nPM.run(M);")),
        ("a.cpp", in_cpp("PM.add(createInternalizePass(IsKept));\nPM.run(M);")),
        ("a.cpp", PROGRAMS["factories.cpp"].replace("run(F)", "run(*I++)")),
        ("a.py", PROGRAMS["jit.py"] + "    pm.run(module)\n"),
    ],
)
def test_what_cannot_be_followed_is_ported_in_place(run, name, text):
    output = run({name: text}, "migrate", "--unsafe").output
    assert "that is added to the" in output and "0 left" in output


def test_a_header_stays_while_a_use_that_is_not_followed_needs_it(run, tmp_path):
    text = "#include <llvm-c/Transforms/Scalar.h>\n#define CLEAN(pm) LLVMAddGVNPass(pm)\n"
    assert run({"a.c": text}, "migrate", "--fix").exit_code == 1
    assert (tmp_path / "a.c").read_text() == text


def test_the_registry_of_passes_is_gone_with_its_header(run, check, tmp_path):
    code = in_c("LLVMInitializeCore(LLVMGetGlobalPassRegistry());", "#include <llvm-c/Initialization.h>")
    assert not check({"a.c": code}, "--llvm", 16)
    assert len(check({}, "--llvm", 17)) == 2
    run({}, "migrate", "--fix", "--unsafe", "--from", 16)
    assert "Init" not in (tmp_path / "a.c").read_text()


def test_a_name_that_the_new_headers_have_too_makes_the_port_unsafe(run, tmp_path):
    code = in_cpp("PM.add(createSCCPPass());\nPM.run(M);", "enum class OptimizationLevel { None };")
    assert "ambiguous" in run({"a.cpp": code}, "migrate", "--fix", "--from", 14).output
    assert (tmp_path / "a.cpp").read_text() == code
