import pytest

from tests.languages.splicing import respelled
from tests.scanning import commands, reach

OLD, NEW, ALL = [8, 13, 17], [22], [8, 13, 17, 22]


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
        ('p := []string{"a"}\nif n > 0 { p = append(p, "b") }' + call('strings.Join(p, ",")'), ["a,b", "a"]),
        ('p := []string{"a"}\np[0] = "b"' + call('strings.Join(p, ",")'), ["?"]),
        ('var p string\nswitch n {\ncase 0: p = "a"\ndefault: p = "b"\n}' + call(), ["a", "b"]),
        ("for _, later := range all {" + call("later") + "}", ["?"]),
        ('p := C.CString("a")\ndefer C.free(unsafe.Pointer(p))\nC.LLVMRunPasses(m, p, tm, o)', ["a"]),
        ('for _, p := range []string{"a", "b"} {' + call() + "}", ["a", "b"]),
        ('for _, p := range map[string]string{"x": "a", "y": "b"} {' + call() + "}", ["a", "b"]),
        ('for _, r := range []struct{ id, text string }{{"x", "a"}} {' + call("r.text") + "}", ["a"]),
        ('for _, r := range []row{{text: "a"}} {' + call("r.text") + "}", ["a"]),
        ('all := [...]string{"a", "b"}\nfor i := range all {' + call("all[i]") + "}", ["a", "b"]),
        ('var b strings.Builder\nb.WriteString("a,")\nb.WriteString(later)' + call("b.String()"), ["a,gvn"]),
        ("run := func(p string) {" + call() + '}\nrun("a")', ["a"]),
        ('mod.RunPasses("vacuum")', []),
    ],
)
def test_pipeline_is_read(body, expected):
    assert commands("a.go", unit(body)) == expected


@pytest.mark.parametrize(
    ("before", "body", "releases"),
    [
        ("//go:build !llvm17", "CALL", [[8, 13, 22]]),
        ("//go:build linux", "CALL", [ALL]),
        ("", "if llvmutil.Version() < 19 {CALL} else {CALL}\nCALL", [OLD, NEW, ALL]),
        ("", "if llvmutil.Version() < 19 {CALL return }\nCALL", [OLD, NEW]),
        ("", "switch {\ncase llvmMajor < 19: CALL default: CALL}", [OLD, NEW]),
    ],
)
def test_a_test_of_the_release_is_worked_out(before, body, releases):
    assert reach("a.go", unit(body.replace("CALL", call('"dce"')), before)) == releases


def test_a_c_string_is_fixed_though_it_is_also_freed():
    text = unit('p := C.CString("rotate")\ndefer C.free(unsafe.Pointer(p))\nC.LLVMRunPasses(m, p, tm, o)')
    assert respelled("a.go", text, "rotate", "loop-rotate") == text.replace("rotate", "loop-rotate")
