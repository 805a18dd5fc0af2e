import pytest

from pipelint.languages.compiled.registrations import Source, may_register


def callback(body):
    return f"""
    bool other(StringRef Name) {{ return Name == "main"; }}
    PB.registerPipelineParsingCallback([](StringRef N, FunctionPassManager &FPM,
                                          ArrayRef<PassBuilder::PipelineElement> /*inner*/) -> bool {{
      {body}
    }});
    bool last(StringRef N) {{ return N == "printf"; }}
    """


@pytest.mark.parametrize(
    ("source", "names"),
    [
        (
            callback('if (N == "a" || "b" == N) { puts("}"); } if (N != "print<c>") {}'),
            {"a", "b", "print<c>"},
        ),
        (
            callback('N.equals("a"); N.consume_front("b<"); N.starts_with("c"); N.startswith("x-");'),
            set("abc"),
        ),
        (callback('StringSwitch<int>(N).Case("a", 1).Cases("b", "c", 2);'), set("abc")),
        (callback('parseAnalysisUtilityPasses<A, Function>("a", N, FPM);'), {"a"}),
        (callback('PassBuilder::checkParametrizedPassName(N, "a");'), {"a"}),
        (callback('// N == "a"\n/* N == "b" */ Option == "c"; N == unknown;'), set()),
        ('#define NAME "a"\n' + callback('N == NAME; N == "print<" NAME ">";'), {"a", "print<a>"}),
        (
            'static const char Arg[] = "a"; StringLiteral B("b");' + callback("N == Arg; N == ns::B;"),
            {"a", "b"},
        ),
        ('struct P { static StringRef name() { return "a"; } };' + callback("N == P::name();"), {"a"}),
        ('registerPipelineParsingCallback([&](auto n, auto &pm, auto) { return n == "a"; });', {"a"}),
        (
            'bool parse(llvm::StringRef S, ModulePassManager &, ArrayRef<PipelineElement>) { S == "a"; }',
            {"a"},
        ),
        ('static llvm::RegisterPass<Hello<1>>\n  X("a", "Hello");', {"a"}),
        ('#define DEBUG_TYPE "a"\nINITIALIZE_PASS_BEGIN(A, DEBUG_TYPE, "d", false, false)', {"a"}),
        (
            '#define LOOP_PASS(NAME, CREATE)\nLOOP_PASS("a", A())\nMODULE_PASS_WITH_PARAMS(\n"b", "B", f)\n'
            'FUNCTION_ANALYSIS("c", C())',
            set("abc"),
        ),
    ],
)
def test_names_are_learnt(source, names):
    assert may_register(source.encode())
    assert Source(source).passes() == names


def test_most_files_are_turned_away_undecoded():
    assert not may_register(b'int main() { return name == "a"; }')
