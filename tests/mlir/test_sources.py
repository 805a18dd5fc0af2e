"""What is read of a project's passes and tools, from TableGen, C++ and build files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelint.llvm.catalog.library import Library
from pipelint.mlir.sources import Own


def own(files):
    library = Library()
    library.sources = lambda endings, matters: {
        f"/p/{name}": text
        for name, text in files.items()
        if f"/{name}".endswith(endings) and matters(text.encode("utf-8", "surrogateescape"))
    }
    return Own(library)


def described(files):
    """Each pass as `name@anchor{option:kind}`, with `?` for what the sources do not show."""

    def one(name, entry):
        anchor = "function" if entry.interface else entry.on or ("any" if entry.placed else "?")
        options = [
            f"{key}:{'|'.join(kind.choices) or kind.kind}{'[]' * kind.is_list}"
            for key, kind in entry.options.items()
        ] + ["?"] * entry.partial
        return f"{name}@{anchor}" + f"{{{' '.join(options)}}}" * bool(options)

    return " ".join(one(*item) for item in sorted(own(files).passes.items()))


SIZE = 'Option<"n", "size", "int", /*default=*/"1", "A size">'
UNIT = """
def Demo_Dialect : Dialect { let name = "demo"; let cppNamespace = "::mlir::demo"; }
class Demo_Op<string mnemonic, list<Trait> traits = []> : Op<Demo_Dialect, mnemonic, traits>;
"""
MODE = """Option<"m", "mode", "Mode", "Mode::A", "",
  [{::llvm::cl::values(clEnumValN(Mode::A, "a", "First"), clEnumValN(Mode::B, "b", "Second"))}]>"""
TABLEGEN = [
    ('def A : Pass<"a">;', "a@any"),
    ('def A : Pass<"a", "::mlir::ModuleOp"> { let summary = "x"; }', "a@builtin.module"),
    ('def A : Pass<"a", "func::FuncOp">;', "a@func.func"),
    ('def A : Pass<"a", "FuncOp">;', "a@?"),
    ('def A : Pass<"a", "other::UnitOp">;', "a@?"),
    (f'{UNIT}def Demo_UnitOp : Demo_Op<"unit">;\ndef A : Pass<"a", "demo::UnitOp">;', "a@demo.unit"),
    (f'{UNIT}def Demo_ModuleOp : Demo_Op<"module">;\ndef A : Pass<"a", "ModuleOp">;', "a@?"),
    ('def A : InterfacePass<"a", "mlir::FunctionOpInterface">;', "a@function"),
    ('def A : InterfacePass<"a", "SymbolOpInterface">;', "a@?"),
    (
        'class P<string n, string op = "ModuleOp"> : Pass<"x-" # n, op>;\ndef A : P<"a">;',
        "x-a@builtin.module",
    ),
    ('class P<string n> : Pass<!strconcat(n, "-x")>;\nclass Q : P<"a">;\ndef A : Q;', "a-x@any"),
    (f'def A : Pass<"a"> {{ let options = [{SIZE}]; }}', "a@any{size:int}"),
    ('def A : Pass<"a"> { let options = [ListOption<"t", "t", "int64_t", "">]; }', "a@any{t:long[]}"),
    ('def A : Pass<"a"> { let options = [Option<"t", "t", "Own", "", "">]; }', "a@any{t:either}"),
    (f'def A : Pass<"a"> {{ let options = [{MODE}]; }}', "a@any{mode:a|b}"),
    (f'defvar o = [{SIZE}];\ndef A : Pass<"a"> {{ let options = !listconcat(o, []); }}', "a@any{size:int}"),
    ('def A : Pass<"a"> { let options = elsewhere; }', "a@any{?}"),
    (f'let options = [{SIZE}] in {{ def A : Pass<"a">; }}', "a@any{?}"),
    ('// def A : Pass<"a">;\n/* def B : Pass<"b">; */', ""),
    ('def A : Pass<"a"> { let description = [{ def B : Pass<"b">; }]; }', "a@any"),
    ('def A : Pass<"a" {{{\ndef B : Pass<"b">;', "b@any"),
    ('class P : Q;\nclass Q : P, Pass<"a" # loop>;\ndefvar loop = loop # loop;\ndef A : Q;', ""),
]


@pytest.mark.parametrize(("text", "passes"), TABLEGEN)
def test_tablegen(text, passes):
    resaved = "// \udcff\r\n" + text.replace("\n", "\r\n").replace("def ", "def\t")
    assert described({"Passes.td": text}) == described({"Passes.td": resaved}) == passes


def test_a_class_may_be_in_another_file():
    files = {"a.td": 'def A : Base<"a">;', "b.td": 'class Base<string n> : Pass<n, "ModuleOp">;'}
    assert described(files) == "a@builtin.module"


def wrapper(body, operation="ModuleOp"):
    return f"struct A : PassWrapper<A, OperationPass<{operation}>> {{ {body} }};"


NAMED = 'StringRef getArgument() const final { return "a"; }'
OPTIONS = 'struct O : PassPipelineOptions<O> { PassOptions::Option<bool> q{*this, "quick"}; };'


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        (wrapper(NAMED), "a@builtin.module"),
        (wrapper(NAMED, ""), "a@any"),
        (wrapper(NAMED + 'ListOption<int> t{*this, "t", cl::desc("}")};'), "a@builtin.module{t:int[]}"),
        (wrapper(NAMED + "Option<int> t{*this, KEY};"), "a@builtin.module{?}"),
        ('#define NAME "a"\n' + wrapper(NAMED.replace('"a"', "NAME")), "a@builtin.module"),
        (f"class A : public Base {{ {NAMED} }};", "a@?{?}"),
        ('static PassPipelineRegistration<> p("p", "", build);', "p@?"),
        (OPTIONS + 'void f() { mlir::PassPipelineRegistration<O>("p", "", build); }', "p@?{quick:bool}"),
        ('void f() { PassPipelineRegistration<Elsewhere>("p" "-q", "", build); }', "p-q@?{?}"),
        ('void f() { registerPassPipeline("p", "", build, list); }', "p@?{?}"),
        ("// " + wrapper(NAMED), ""),
    ],
)
def test_cpp(text, passes):
    assert described({"a.cpp": text}) == passes


@pytest.mark.parametrize(
    ("files", "tools"),
    [
        ({"t/CMakeLists.txt": "add_llvm_executable(democ main.cpp)\nadd_executable(b b.cpp)"}, {"democ"}),
        ({"t/CMakeLists.txt": "add_demo_tool(democ ${SOURCES})"}, {"democ"}),
        ({"u/CMakeLists.txt": "add_executable(b ${SOURCES})\n# add_executable(c main.cpp)"}, set()),
        (
            {
                "CMakeLists.txt": "add_executable(a t/main.cpp)\n"
                "set_target_properties(a PROPERTIES OUTPUT_NAME b)"
            },
            {"a", "b"},
        ),
        (
            {"BUILD": 'cc_binary(\n name = "democ",\n srcs = ["t/main.cpp"],\n)\ncc_binary(name = "b")'},
            {"democ"},
        ),
    ],
)
def test_tools(files, tools):
    assert own({"t/main.cpp": "int main() { return MlirOptMain(argc, argv); }", **files}).tools == tools


PIECES = [
    *'<>[]{}(),;:#="',
    "def A",
    "class P",
    "defvar v",
    " Pass",
    " P",
    " v",
    '"a"',
    "let options",
    "[{",
    "!if",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_a_broken_file_hides_no_pass_of_another(noise):
    assert "sound" in own({"a.td": noise, "a.cpp": noise, "b.td": 'def S : Pass<"sound">;'}).passes
