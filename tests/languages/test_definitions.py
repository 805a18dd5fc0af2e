import pytest

from pipelint.languages.definitions import defining

DEFINED = [
    ("cpp", '#  define P "dce"'),
    ("cpp", 'const char *P = "dce";'),
    ("cpp", 'const char P[] = "dce";'),
    ("cpp", 'std::string P(R"(dce)");'),
    ("cpp", "static std::string\nspace::P(int level) const {"),
    ("rust", 'pub static mut P: &str = "dce";'),
    ("go", 'package a\nconst P = "dce"'),
    ("go", 'var (\n\tP []string = {"dce"}\n)'),
]
USED = [
    ("cpp", "extern const char *P;"),
    ("cpp", "if (x && P == y) run(P);"),
    ("cpp", 'const char *MY_P = "dce", *PS = "gvn";'),
    ("rust", "let x = P;"),
    ("go", "func f() {\n\t\tP = x\n}"),
]


@pytest.mark.parametrize(("language", "text"), DEFINED + USED)
def test_a_definition_is_told_from_a_use(language, text):
    assert defining(language, "P", [("a", text)]) == ["a"] * ((language, text) in DEFINED)
