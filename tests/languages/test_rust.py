import pytest

from pipelint.model import Unwritable
from tests.languages.splicing import only, respelled
from tests.scanning import commands, sites


def unit(body, before=""):
    return f"use inkwell::module::Module;\n{before}\nfn optimize(module: &Module, n: u8) {{\n{body}\n}}\n"


def call(text="p"):
    return f"module.run_passes({text}, &tm, options).unwrap();"


@pytest.mark.parametrize(
    ("before", "body", "expected"),
    [
        ("", call('"sroa,\\\n     dce"'), ["sroa,dce"]),
        ("", call('r#"dce"#'), ["dce"]),
        ("", call('concat!("sroa,", "dce")'), ["sroa,dce"]),
        ("", 'assert!(module.run_passes("dce", &tm, o).is_ok());', ["dce"]),
        (
            'const P: &str = "dce";',
            call('&format!("default<O{n}>,{P},{},{x}", "a", x = "b")'),
            ["default<O?>,dce,a,b"],
        ),
        ('impl A { const P: &str = "dce"; }', call("Self::P"), ["dce"]),
        ("", 'let p: &[&str] = &["a", // first\n "b"];' + call('p.join(",").as_str()'), ["a,b"]),
        (
            "",
            'let mut p = vec!["a"]; p.push("b"); if n > 0 { p.push("c"); }' + call('&p.join(",")'),
            ["a,b,?"],
        ),
        ("", 'let mut p = String::from("a"); p.push_str(",b"); p += ",c";' + call("&p"), ["a,b,c"]),
        ("", 'let mut p = String::from("f("); finish(&mut p);' + call("&p"), []),
        ("", 'let mut p = String::from("f("); write!(p, "a)");' + call("&p"), []),
        ("", 'let p = match n { 0 => "a", 1 => { "b" } _ => return };' + call(), ["a", "b"]),
        ("", 'let p = if n > 0 { "a" } else if n > 1 { "b" } else { "c" };' + call(), ["a", "b", "c"]),
        ("", 'let p = "a"; for p in all {' + call() + "}", []),
        ("", 'let p = "a"; if let Some(p) = other {' + call() + "}", []),
        ("", 'let p = "a"; all.map(|p| {' + call() + "});", []),
        ("", 'let p = "a"; let p = CString::new(p)?; unsafe { LLVMRunPasses(m, p.as_ptr(), t, o) };', ["a"]),
        ("", 'LLVMRunPasses(m, c"a".as_ptr(), t, o);', ["a"]),
        ("", 'LLVMRunPasses(m, b"a\\0".as_ptr() as *const _, t, o);', ["a"]),
        ("", 'LLVMRunPasses(m, concat!("a", "\\0").as_ptr().cast::<i8>(), t, o);', ["a"]),
        ("", 'self.run_passes("vacuum");', []),
    ],
)
def test_pipeline_is_read(before, body, expected):
    assert commands("a.rs", unit(body, before)) == expected


@pytest.mark.parametrize(
    ("before", "body", "guarded"),
    [
        ('#[cfg(feature = "llvm17-0")]\n#[inline]', "CALL", [True]),
        ("#[llvm_versions(..=18)]", "CALL", [True]),
        ("#[cfg(test)]", "CALL", [False]),
        ("", '#[cfg(feature = "llvm17-0")]\nCALL\nCALL', [True, False]),
        ("", 'if cfg!(feature = "llvm17-0") { CALL } else { CALL } CALL', [True, True, False]),
        ("", "if llvm_major < 19 { CALL return; } CALL", [True, True]),
        (
            '#[cfg(feature = "llvm17-0")] const P: &str = "a"; #[cfg(llvm19)] const P: &str = "b";',
            call("P"),
            [True, True],
        ),
    ],
)
def test_version_guards(before, body, guarded):
    sites = sites("a.rs", unit(body.replace("CALL", call('"dce"')), before))
    assert [site.command.context.guarded for site in sites] == guarded


def test_passes_on_a_function_value_are_function_passes():
    text = 'fn f(f: FunctionValue) { f.run_passes("dce", &machine, o); }'
    assert only("a.rs", text).command.context.level == "function"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('let p = ["indvars", "licm"];', 'let p = ["loop-mssa(indvars,licm)"];'),
        ('let p: [&str; 2] = ["indvars", "licm"];', 'let p: [&str; 2] = ["loop-mssa(indvars", "licm)"];'),
    ],
)
def test_a_list_shrinks_unless_its_type_has_a_length(before, after):
    run = call('&p.join(",")')
    assert respelled("a.rs", unit(before + run), "indvars,licm", "loop-mssa(indvars,licm)") == unit(
        after + run
    )


def test_a_constant_that_a_format_string_captures_is_in_use():
    with pytest.raises(Unwritable, match="also used"):
        respelled("a.rs", unit('let p = "rotate"; store(format!("{p}"));' + call()), "rotate", "x")
