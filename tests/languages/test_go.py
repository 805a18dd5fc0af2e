import pytest

from tests.languages.splicing import respelled
from tests.scanning import commands, sites


def unit(body, before=""):
    return f"{before}\npackage main\n\nfunc f(mod llvm.Module, n int) {{\n{body}\n}}\nconst later = `gvn`\n"


def call(text="p"):
    return f"\nerr := mod.RunPasses({text}, tm, options)\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (call('"sroa\\x2cdce," + later'), ["sroa,dce,gvn"]),
        (call('fmt.Sprintf("default<O%d>,%s", n, later)'), ["default<O?>,gvn"]),
        ('var q, p = "a", "b"' + call(), ["b"]),
        ('p := "a"\np += ",b"' + call(), ["a,b"]),
        ('p := []string{"a"}\np = append(p, "b", "c")' + call('strings.Join(p, ",")'), ["a,b,c"]),
        ('p := []string{"a"}\nif n > 0 { p = append(p, "b") }' + call('strings.Join(p, ",")'), ["a,?"]),
        ('p := []string{"a"}\np[0] = "b"' + call('strings.Join(p, ",")'), []),
        ('var p string\nswitch n {\ncase 0: p = "a"\ndefault: p = "b"\n}' + call(), ["a", "b"]),
        ("for _, later := range all {" + call("later") + "}", []),
        ('p := C.CString("a")\ndefer C.free(unsafe.Pointer(p))\nC.LLVMRunPasses(m, p, tm, o)', ["a"]),
        ('mod.RunPasses("vacuum")', []),
    ],
)
def test_pipeline_is_read(body, expected):
    assert commands("a.go", unit(body)) == expected


@pytest.mark.parametrize(
    ("before", "body", "guarded"),
    [
        ("//go:build !llvm17", "CALL", [True]),
        ("//go:build linux", "CALL", [False]),
        ("", "if llvmutil.Version() < 19 {CALL} else {CALL}\nCALL", [True, True, False]),
        ("", "if llvmutil.Version() < 19 {CALL return }\nCALL", [True, True]),
        ("", "switch {\ncase llvmMajor < 19: CALL default: CALL}", [True, True]),
    ],
)
def test_version_guards(before, body, guarded):
    sites = sites("a.go", unit(body.replace("CALL", call('"dce"')), before))
    assert [site.command.context.guarded for site in sites] == guarded


def test_a_c_string_is_fixed_though_it_is_also_freed():
    text = unit('p := C.CString("rotate")\ndefer C.free(unsafe.Pointer(p))\nC.LLVMRunPasses(m, p, tm, o)')
    assert respelled("a.go", text, "rotate", "loop-rotate") == text.replace("rotate", "loop-rotate")
