import pytest

from pipelint.model import Replace, Tool, Unwritable, apply_edits
from tests.languages.splicing import only, respelled
from tests.scanning import commands, reach


def unit(body, before=""):
    return f"{before}\nvoid build(llvm::PassBuilder &PB, int n) {{\n{body}\n}}\n"


def call(text="P"):
    return f"PB.parsePassPipeline(MPM, {text});"


LIST = 'const std::vector<std::string> L = {"a", "b"};'
TABLE = 'const std::map<std::string, std::string> T = {{"x", "a"}, {"y", "b"}};'
COUNTED = "for (size_t i = 0; i < L.size(); i++)"
OLD, NEW, ALL = [8, 13, 17], [22], [8, 13, 17, 22]


@pytest.mark.parametrize(
    ("before", "body", "expected"),
    [
        ("", call('"sroa," /* then */ "dce"'), ["sroa,dce"]),
        ("", call('R"x(function(dce))x"'), ["function(dce)"]),
        ("", call('u8"sroa\\x2c" "gvn\\054d\\\nce"'), ["sroa,gvn,dce"]),
        ("", call('llvm::StringRef("dce")'), ["dce"]),
        ("", call('(std::string("sroa,") + name + ",dce"s).c_str()'), ["sroa,?,dce"]),
        ("", call('formatv("default<O{0}>,{1}", n, "dce").str()'), ["default<O?>,dce"]),
        ("", call('n ? "dce" : "gvn"'), ["dce", "gvn"]),
        ('#define P "sroa," \\\n  "dce" // tidy', call(), ["sroa,dce"]),
        ('#define P "function("', call('P "dce)"'), ["function(dce)"]),
        ('#define P "dce"\r', call('"a," P ",b"'), ["a,dce,b"]),
        ('#define P "dce"', call('"a," P R"(,b)"'), ["a,dce,b"]),
        ("", call('"a," OTHER ",b"'), ["a,?,b"]),
        ('static constexpr char P[] = "dce";', call(), ["dce"]),
        ('namespace a { constexpr llvm::StringLiteral P("dce"); }', call("a::P"), ["dce"]),
        ('struct A { static constexpr const char *P = "dce"; };', call("A::P"), ["dce"]),
        ('const char *Q = "dce"; void other(const char *Q);', "StringRef P(Q);" + call("Q"), ["dce"]),
        ('const char *P = "gvn";', 'std::string P{"dce"};' + call(), ["dce"]),
        ("", '{ auto P = "gvn"; }' + call(), ["?"]),
        ('const char *P = "gvn";', "for (auto P : all) " + call(), ["?"]),
        ('cl::opt<std::string> P("passes");', call(), ["?"]),
        ("", 'std::string P = "a"; P += ",b"; P.append(",c");' + call(), ["a,b,c"]),
        ("", 'std::string P = "a"; if (n) P += ",b";' + call(), ["a,b", "a"]),
        ("", 'std::string P = "a,"; P.pop_back();' + call(), ["a"]),
        (
            "",
            'std::string P = "function("; llvm::raw_string_ostream OS(P); OS << "a" << ")";' + call(),
            ["function(a)"],
        ),
        ("", 'std::string P = "function("; finish(P);' + call(), ["function(?"]),
        ("", 'auto P = "a";' + call() + 'P = "b";' + call(), ["a", "b"]),
        ("", 'const char *P; switch (n) { case 0: P = "a"; break; default: P = "b"; }' + call(), ["a", "b"]),
        ("", 'char P[32]; snprintf(P, sizeof P, "default<O%d>", n);' + call(), ["default<O?>"]),
        ("", 'std::vector<std::string> P = {"a", "b"}; P.push_back("c");' + call('join(P, ",")'), ["a,b,c"]),
        ("", call('"a,"\n#ifdef X\n"b,"\n#else\n"c,"\n#endif\n"d"'), ["a,b,d", "a,c,d"]),
        ("", "#if 0\n" + call('"a"') + "\n#else\n" + call('"b"') + "\n#endif", ["b"]),
        ("", 'std::string P = "f("; raw_string_ostream OS(P); M.print(OS);' + call(), ["f(?"]),
        ("", 'std::ostringstream S; S << "a," << name;' + call("S.str()"), ["a,?"]),
        ("", 'std::string P = "a"; auto &R = P; R.append(",").append("b");' + call(), ["a,b"]),
        ("", 'auto P = std::string("a;b"); std::replace(P.begin(), P.end(), x, y);' + call(), ["?"]),
        ("", 'char P[9] = "f("; finish(P);' + call(), ["f(?"]),
        ("", 'std::string P = "f("; auto add = [&](auto N) { P += N; }; add("a)");' + call(), ["f(a)"]),
        ("", 'std::string P = "f("; each(all, [&](auto N) { P += N; });' + call(), ["f(?"]),
        ('void more() { P += "a"; }', 'P = "f("; more(); P += ")";' + call(), ["f(a)"]),
        ("", 'std::string P; switch (n) { case A: P = "a"; }' + call('"f(" + P + ")"'), ["f(a)", "f(?)"]),
        ("", 'for (auto P : {"a", "b"})' + call(), ["a", "b"]),
        (LIST, "for (int i = 0; i < L.size(); ++i)" + call("L[i]"), ["a", "b"]),
        (LIST, 'std::string P; for (auto N : L) { if (!P.empty()) P += ","; P += N; }' + call(), ["a,b"]),
        (LIST, "std::string P;" + COUNTED + '{ if (i) P += ","; P += L[i]; }' + call(), ["a,b"]),
        (LIST, "std::string P;" + COUNTED + '{ P += L[i]; if (i + 1 < n) P += ","; }' + call(), ["a?b?"]),
        ("", 'std::string P = "a"; while (n--) P += ",b";' + call(), ["a?,b?"]),
        ('struct { const char *id, *text; } T[] = {{"x", "a"}, {"y", "b"}};', call("T[n].text"), ["a", "b"]),
        ('Row T[] = {{.text = "a"}, {.text = "b"}};', "for (auto &R : T)" + call("R.text"), ["a", "b"]),
        ("", 'Row T[] = {{.text = "a"}}; T[0].text = other;' + call("T[0].text"), ["?"]),
        (TABLE, "for (auto &Entry : T)" + call("Entry.second"), ["a", "b"]),
        (TABLE, call("T.at(name)"), ["a", "b"]),
        (TABLE, "for (auto &[name, P] : T)" + call(), ["a", "b"]),
        ('const char *pick(int O) { return O ? "a" : "b"; }', call("pick(0)"), ["b"]),
        (f'void run(StringRef P = "a") {{ {call()} }}', 'run(); run("b");', ["a", "b"]),
        (f"void J::optimize(StringRef P) {{ {call()} }}", 'Jit->optimize("a");', ["a"]),
        (f"void J::run(StringRef P) {{ {call()} }}", 'Other::run("a"); shell.run("b");', ["?"]),
        ('namespace a { auto P = "a"; } namespace b { auto P = "b"; }', call("a::P"), ["?"]),
        ("", '#if X\nauto P = "a";\n#else\nauto P = "b";\n#endif\n' + call(), ["b", "a"]),
        ("#define RUN(P) " + call(), 'RUN("a");', ["?"]),
        ('cl::opt<std::string> P("passes", cl::desc("x"), cl::init("a"));', call(), ["a"]),
        ('static llvm::cl::opt<std::string> P{"p", llvm::cl::init("a")};', call("P.getValue()"), ["a"]),
        ('cl::opt<std::string> P("p", cl::init("none"));', 'if (P != "none")' + call(), []),
        ('cl::opt<std::string> P("p", cl::init(""));', call(), ["?"]),
        ("", "// " + call('"a"'), []),
        ("", 'mlir::parsePassPipeline("cse", pm, "x"); parsePassPipeline(text, "cse");', ["cse", "?"]),
        ("\ufeff// é \udce9 \U0001f600", call('"dce"'), ["dce"]),
    ],
)
def test_pipeline_is_read(before, body, expected):
    assert commands("a.cpp", unit(body, before)) == expected


def test_a_method_of_that_name_in_a_file_without_llvm_is_no_site():
    assert commands("a.cpp", 'void f() { builder.parsePassPipeline(passes, "tailrec"); }') == []


@pytest.mark.parametrize(
    ("body", "tool", "level"),
    [
        ('PB.parseAAPipeline(AA, "tbaa");', Tool.AA_PIPELINE, None),
        ('LLVMPassBuilderOptionsSetAAPipeline(o, "tbaa");', Tool.AA_PIPELINE, None),
        ('LLVMRunPasses(m, "dce", tm, o);', Tool.PIPELINE, None),
        ('LLVMRunPassesOnFunction(f, "dce", tm, o);', Tool.PIPELINE, "function"),
    ],
)
def test_callee_sets_the_tool(body, tool, level):
    command = only("a.c", unit(body)).command
    assert (command.tool, command.context.level) == (tool, level)


@pytest.mark.parametrize(
    ("before", "declaration", "manager", "level"),
    [
        ("", "llvm::ModulePassManager PM;", "PM", None),
        ("", "llvm::FunctionPassManager PM(Debug);", "PM", "function"),
        ("", "CGSCCPassManager PM;", "PM", "cgscc"),
        ("", "LoopPassManager PM{};", "PM", "loop"),
        ("", "MachineFunctionPassManager PM;", "PM", "machine-function"),
        ("", "PassManager<llvm::Function> PM;", "PM", "function"),
        ("", "auto PM = std::make_unique<FunctionPassManager>();", "*PM", "function"),
        ("", "auto PM = wrap(FunctionPassManager());", "PM", None),
        ("struct J { std::unique_ptr<FunctionPassManager> PM; };", "", "*this->PM", "function"),
        ("struct J { FunctionPassManager PM; }; struct K { ModulePassManager PM; };", "", "PM", None),
        ("void other(FunctionPassManager &PM) {}", "", "PM", None),
        ("FunctionPassManager PM;", "ModulePassManager PM;", "PM", None),
    ],
)
def test_declaration_of_the_manager_sets_the_level(before, declaration, manager, level):
    text = unit(f'{declaration} PB.parsePassPipeline({manager}, "dce");', before)
    assert only("a.cpp", text).command.context.level == level


def test_parameter_of_a_lambda_sets_the_level():
    text = unit("PB.registerPeepholeEPCallback([&](FunctionPassManager &MPM, int) {" + call('"dce"') + "});")
    assert only("a.cpp", text).command.context.level == "function"


@pytest.mark.parametrize(
    ("before", "body", "releases"),
    [
        ("", "#if LLVM_VERSION_MAJOR < 19\nCALL\n#else\nCALL\n#endif\nCALL", [OLD, NEW, ALL]),
        ("", "#if A\nCALL\n#elif LLVM_VERSION_GE(14, 0)\nCALL\n#endif", [ALL, [17, 22]]),
        ("", "if (llvmOptLevel >= 3 && !llvm::verifyModule(M)) CALL", [ALL]),
        ("", "#ifdef NDEBUG\nCALL\n#endif", [ALL]),
        ("", "if (LLVM_VERSION_MAJOR < 19) CALL else { CALL } CALL", [OLD, NEW, ALL]),
        ("", "CALL if (llvmMajor() < 19) { CALL return; } CALL", [ALL, OLD, NEW]),
        ("#define OLD (LLVM_VERSION_MAJOR < 19)", "#if OLD\nCALL\n#endif", [OLD]),
        ("", call('LLVM_VERSION_MAJOR < 19 ? "a" : "b"'), [OLD, NEW]),
        ('#if LLVM_VERSION_MAJOR < 19\n#define P "a"\n#else\n#define P "b"\n#endif', call(), [OLD, NEW]),
        ("", call('"a"\n#if LLVM_VERSION_MAJOR < 12\n, true\n#endif\n'), [[8], [13, 17, 22]]),
        ("#ifndef LLVM_TOOL_VERSION_H\n#define LLVM_TOOL_VERSION_H", "CALL", [ALL]),
    ],
)
def test_a_test_of_the_release_is_worked_out(before, body, releases):
    found = reach("a.cpp", unit(body.replace("CALL", call('"dce"')), before))
    assert sorted(found) == sorted(releases)


def test_a_parsing_callback_makes_the_file_extensible():
    assert not only("a.cpp", unit(call('"x"'))).command.context.extensible
    assert only(
        "a.cpp", unit("PB.registerPipelineParsingCallback(f);" + call('"x"'))
    ).command.context.extensible


@pytest.mark.parametrize(
    ("arguments", "deleted", "expected"),
    [
        ('"dce", /*VerifyEachPass=*/true, /*DebugLogging=*/false', [1, 2], '"dce"'),
        ('"dce",\n    true /* VerifyEach */,\n    f(a, b)', [1, 2], '"dce"'),
        ('"dce", true, false', [2], '"dce", true'),
        ('"dce", true, /*DebugLogging=*/false', [1], '"dce", /*DebugLogging=*/false'),
        ("text, true", [1], "text"),
        ('"dce", // why\n    true', [1], '"dce" // why\n    '),
    ],
)
def test_old_arguments_are_deleted(arguments, deleted, expected):
    text = unit(call(arguments))
    changes = [Replace(word, ()) for word in deleted]
    site = only("a.cpp", text)
    assert apply_edits(text, site.place.write(changes)) == unit(call(expected))


def test_a_change_across_literals_leaves_each_pass_in_its_own():
    text = unit(call('"indvars," // first\n "licm"'))
    after = respelled("a.cpp", text, "indvars,licm", "loop-mssa(indvars,licm)")
    assert after == unit(call('"loop-mssa(indvars," // first\n "licm)"'))


def test_a_constant_that_is_also_printed_is_fixed():
    text = unit(call() + 'errs() << P; printf("Running %s", P);', 'const char *P = "rotate";')
    assert respelled("a.cpp", text, "rotate", "loop-rotate") == text.replace("rotate", "loop-rotate")


@pytest.mark.parametrize(
    ("before", "body", "reason"),
    [
        ('const char *P = "rotate";', call() + "\nlookup(P);", "`P` is also used on line 4"),
        ('auto Q = "rotate"; auto P = Q + ",a";', call() + "lookup(P);", "`Q` is also used"),
        ('#define P "rotate"\n#define RUN(x) other(x, P)', call(), "`P` is also used on line 2"),
        ('const char *P = "rotate"; struct J { J() : Name(P) {} };', call(), "also used"),
        ('struct J { static constexpr auto P = "rotate"; };', call("J::P") + "lookup(j.P);", "also used"),
        ('#define P "rotate"\n#define Q P\nvoid other() { store(Q); }', call(), "also used"),
        ('const char P[7] = "rotate";', call(), "may not fit"),
        ("", 'char P[9]; strcpy(P, "a,"); strcat(P, "rotate");' + call(), "may not fit"),
        ("", call('"a\\x2crotate"'), "escape sequence"),
    ],
)
def test_change_is_refused(before, body, reason):
    with pytest.raises(Unwritable, match=reason):
        respelled("a.cpp", unit(body, before), "rotate", "loop-rotate")


def test_every_name_in_a_long_chain_is_followed():
    names = [f"v{index}" for index in range(300)]
    declarations = "".join(f'std::string {name} = "{name},";' for name in names)
    text = f"void f(llvm::PassBuilder &B) {{ {declarations} B.parsePassPipeline(M, {' + '.join(names)}); }}"
    assert commands("a.cpp", text) == [",".join(names) + ","]


def test_nested_changes_are_lowered_once():
    assert commands("a.cpp", unit("f(&g(" * 40 + "n" + ")++)++" * 40 + ";" + call('"dce"'))) == ["dce"]
