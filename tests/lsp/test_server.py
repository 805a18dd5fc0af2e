import re

import pytest

from pipelint.lsp.completion import TRIGGERS
from tests.lsp.conftest import until

pytestmark = pytest.mark.asyncio(loop_scope="module")

LANGUAGES = {
    "a.ll": "; RUN: opt -passes='{}' %s\n",
    "a.sh": "P='{}'\nopt -passes=\"$P\" a.ll\n",
    "Makefile": "all:\n\topt -passes='{}' a.ll\n",
    "CMakeLists.txt": 'add_custom_target(t COMMAND opt "-passes={}" a.ll VERBATIM)\n',
    "Dockerfile": "FROM scratch\nRUN opt -passes='{}' a.ll\n",
    "ci.yml": "steps:\n  - run: opt -passes='{}' a.ll\n",
    "a.md": "```sh\nopt -passes='{}' a.ll\n```\n",
    "a.py": 'import subprocess\nsubprocess.run(["opt", "-passes={}", "a.ll"])\n',
    "a.cpp": 'void f(ModulePassManager &M) {{ PB.parsePassPipeline(M, "{}"); }}\n',
    "a.rs": 'fn f() {{ module.run_passes("{}", &machine, options); }}\n',
    "a.go": 'package p\nfunc f() {{ mod.RunPasses("{}", machine, options) }}\n',
}


@pytest.mark.parametrize("name", LANGUAGES)
async def test_every_language_has_every_feature(edit, name):
    text = LANGUAGES[name].format
    document = await edit(name, text("function(sroa,instcom§)"))
    assert document.found == [("unknown-pass", "instcom")]
    assert (await document.completions())["instcombine"] == text("function(sroa,instcombine)")
    assert await document.hold(text("sr§oa,dce")) == []
    assert document.under((await document.hover()).range) == "sroa"
    assert await document.with_hints() == text("[function(]sroa,dce[)]")


async def test_each_keystroke_of_a_pipeline_is_answered(edit, client):
    typed = "opt -passes='function(early-cse<memssa>,loop-mssa(licm))'"
    document, seen = await edit("a.ll", "; RUN: \n"), {}
    for end in range(1, len(typed) + 1):
        seen[typed[:end]] = await document.hold(f"; RUN: {typed[:end]}§\n")
        await document.completions(), await document.hover(), await document.with_hints()
    assert seen[typed] == []
    assert ("syntax", "(") in await document.hold("; RUN: opt -passes='function(dce' %s\n")
    assert not client.messages


@pytest.mark.parametrize("before", ["echo 😀é; ", "# \f\u2028\n", "\ufeff# 😀\r\n"])
async def test_positions_are_in_utf16_and_lines_end_only_at_line_ends(edit, before):
    document = await edit("a.sh", f"{before}opt -passes=dce,sro§ a.ll\r\n")
    assert document.found == [("unknown-pass", "sro")]
    assert (await document.completions())["sroa"] == f"{before}opt -passes=dce,sroa a.ll\r\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sh", "opt -passes='§\n"),
        ("a.sh", "opt -passes='§' a.ll\n"),
        ("a.ll", '; RUN: opt -passes="§" %s\n'),
        ("a.py", "import os\nos.system(\"opt -passes='§' a.ll\")\n"),
        ("a.py", "# RUN: opt -passes='§' %s\n"),
        ("a.cpp", 'void f(ModulePassManager &M) { PB.parsePassPipeline(M, "§"); }\n'),
    ],
)
async def test_completion_opens_behind_a_quote_mark(edit, name, text):
    assert text.partition("§")[0][-1] in TRIGGERS
    assert "sroa" in await (await edit(name, text)).completions()


async def test_a_quick_fix_and_fix_all(edit):
    rest = "opt -passes='dce, sroa' a.ll\nopt -gvn a.ll  # pipelint: ignore\nopt -load x.so -mine a.ll\n"
    document = await edit("a.sh", f"opt -mem§2reg -dce a.ll\n{rest}")
    (quick, after), (everything, _) = await document.actions()
    assert (quick.title, after) == ("Write -passes=mem2reg,dce", f"opt -passes=mem2reg,dce a.ll\n{rest}")
    assert everything.kind == "source.fixAll.pipelint"
    [(_, fixed)] = await document.actions(["source.fixAll"])
    assert fixed == after.replace("dce, sroa", "dce,sroa")


async def test_an_unsafe_fix_says_so(edit):
    document = await edit("a.sh", "opt -load x.so -mi§ne a.ll\n")
    [(action, after)] = await document.actions()
    assert action.title.endswith("(may change the meaning)") and not action.is_preferred
    assert "-load-pass-plugin" in after


async def test_fix_all_leaves_a_variable_that_is_shared(edit):
    document = await edit("a.sh", "C='-dce'\nopt $C -licm a.ll\nopt $C -sroa a.ll\nopt -adce a.ll\n")
    [(_, fixed)] = await document.actions(["source.fixAll"])
    assert fixed == document.text.replace("-adce", "-passes=adce")


@pytest.mark.parametrize(
    ("command", "offered", "withheld"),
    [
        ("opt -passes=§", "globaldce sroa licm function", ""),
        ("opt -passes=sroa,§", "dce loop-mssa indvars require<domtree>", "globaldce inline cgscc licm"),
        ("opt -passes='function(loop(§", "indvars", "sroa licm"),
        ("opt -passes='loop-mssa(indvars,§)'", "licm", "sroa"),
        ("opt -passes='cgscc(function(dce),§)'", "inline devirt", "globaldce"),
        ("opt-11 -passes='module(§)'", "globaldce function", "sroa"),
        ("opt-10 -passes=§", "simplify-cfg", "simplifycfg"),
        ("opt -passes-ep-peephole=§ -O2", "dce", "globaldce"),
        ("opt -mtriple=x86_64-- -passes=§", "sroa", "amdgpu-attributor"),
        ("opt -passes='gvn<§>'", "pre no-pre", "sroa"),
        ("opt -passes='gvn<no-pre;§'", "memdep", "pre no-pre"),
        ("opt -passes='default<§'", "O2", "sroa"),
        ("opt -passes='function<§'", "eager-inv", "no-rerun"),
        ("opt -passes='dce,print<§>'", "print<domtree>", "sroa"),
        ("opt -aa-pipeline=basic-aa,§ -passes=gvn", "tbaa", "gvn"),
        ("opt -passes=dce a§", "", "dce"),
        ("mlir-opt --pass-pipeline='§'", "builtin.module", "cse func.func"),
        ("mlir-opt --pass-pipeline='builtin.module(§", "cse func.func symbol-dce", "affine-loop-tile"),
        ("mlir-opt --pass-pipeline='any(cse,func.func(§))'", "affine-loop-tile", "convert-func-to-llvm"),
        ("mlir-opt --pass-pipeline='any(canonicalize{top-down=1 §})'", "max-iterations=", "top-down="),
        ("mlir-opt --pass-pipeline='builtin.module(canonicalize{top-down=§})'", "true false", "cse"),
        ("mlir-opt --canon§", "canonicalize", "func.func"),
    ],
)
async def test_completion_offers_what_is_valid_there(edit, command, offered, withheld):
    labels = (await (await edit("a.sh", f"{command}\n")).completions()).keys()
    assert labels >= {*offered.split()} and labels.isdisjoint(withheld.split())


@pytest.mark.parametrize("typed", ["dce,req§", "dce,re§qu", "'dce,require<dom§>'", "'dce,require<dom§'"])
async def test_a_completion_is_quoted_for_its_place(edit, typed):
    document = await edit("a.sh", f"opt -passes={typed} a.ll\n")
    after = (await document.completions())["require<domtree>"]
    assert after.replace("'", "") == "opt -passes=dce,require<domtree> a.ll\n"
    assert await document.hold(after) == []
    assert await document.with_hints() == after.replace("dce", "[function(]dce").replace(">", ">[)]")


@pytest.mark.parametrize(
    "command",
    [
        "opt -passes=globaldce,loop-rot§ate",
        "opt -passes=unsw§itch",
        "opt-17 -passes='defa§ult<O0>'",
        "opt-12 -lower§switch",
        "mlir-opt-14 --affine-loop-inv§ariant-code-motion",
    ],
)
async def test_hover(edit, command, snapshot):
    assert (await (await edit("a.sh", f"{command} a.ll\n")).hover()).contents.value == snapshot


@pytest.mark.parametrize(
    "hinted",
    [
        "opt -passes=[function(loop-mssa(]licm,indvars[))] a.ll",
        "opt -passes='globaldce,[function(]sroa[)],cgscc([function(loop(]indvars[))])'",
        "opt -passes='[function(]loop(indvars),loop(indvars)[)]'",
        "opt -passes='function(dce)'",
        "opt -passes='dce,loop(indvars'",
        "mlir-opt-14 --pass-pipeline='[builtin.module(]cse,builtin.func(cse)[)]'",
    ],
)
async def test_inlay_hints(edit, hinted):
    document = await edit("a.sh", re.sub(r"\[.*?\]", "", hinted))
    assert await document.with_hints() == hinted


async def test_mlir_in_python(edit):
    text = 'from mlir.passmanager import PassManager\nPassManager.parse("builtin.module({})")\n'.format
    document = await edit("a.py", text("canonicaliz§"))
    assert document.found == [("mlir-unknown-pass", "canonicaliz")]
    assert (await document.completions())["canonicalize"] == text("canonicalize")
    assert await document.hold(text("cse") + "def (") == []


async def test_a_buffer_with_no_file(edit):
    document = await edit("untitled:Untitled-1", "opt -passes=sro a.ll\n", "shellscript")
    assert document.found == [("unknown-pass", "sro")]


async def test_settings_are_read_again_when_their_file_changes(edit, client, tmp_path):
    def save(text):
        (tmp_path / "next").write_text(text)
        (tmp_path / "next").replace(tmp_path / "pipelint.toml")

    document = await edit("a.sh", "opt -passes=rotate a.ll\n")
    assert document.found == [("unknown-pass", "rotate")]
    save("llvm = 11\n")
    assert await document.published() == []
    save("lvm = 12\n")
    await until(lambda: client.messages)
    assert "did you mean `llvm`" in client.messages.pop().message
    save("llvm = 12\n")
    assert await document.published() == [("unknown-pass", "rotate")]
    save('exclude = ["a.sh"]\n')
    assert await document.published() == []


@pytest.mark.parametrize(
    "text", ["; RUN: opt -passes='function(sro %s\n", '; RUN: opt -passes="function(sro\r\n']
)
async def test_a_pipeline_whose_quote_is_still_open(edit, text):
    assert (await edit("a.ll", text)).found == [("syntax", "("), ("unknown-pass", "sro")]


async def test_a_quote_that_closes_on_a_later_line_is_not_open(edit):
    assert (await edit("a.sh", "mlir-opt --pass-pipeline='builtin.module(\n  cse)'\n")).found == []


@pytest.mark.parametrize("folder", ["my files", "c++", "d\u00e9j\u00e0", "100%25", "c:"])
async def test_a_uri_with_escapes(edit, tmp_path, folder):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "pipelint.toml").write_text("llvm = 17")
    document = await edit((tmp_path / folder / "a.sh").as_uri(), "opt -passes=lower-switch")
    assert "%" in document.uri
    assert document.found == [("unknown-pass", "lower-switch")]
    assert await document.hold("opt -passes=lowerswitch") == []


async def test_a_sequence_of_calls_has_a_hover_and_a_rewrite(edit):
    calls = "LLVMAddGVNPass(pm);\n  LLVMAdd§DCEPass(pm);\n  LLVMRunPassManager(pm, m);"
    text = f"void f(LLVMModuleRef m) {{\n  LLVMPassManagerRef pm = LLVMCreatePassManager();\n  {calls}\n}}\n"
    document = await edit("a.c", text)
    assert (await document.hover()).contents.value.startswith("The sequence amounts to `gvn,dce`.")
    await document.hold(text.replace("§", "").replace("GVN", "§GVN"))
    (quick, after), (_, fixed) = await document.actions()
    assert quick.title == "Rewrite for the new pass manager"
    assert after == fixed and 'passes = "gvn,dce";' in after
