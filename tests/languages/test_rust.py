import pytest

from pipelint.model import Unwritable
from tests.languages.splicing import only, respelled
from tests.scanning import commands, reach

OLD, NEW, ALL = [8, 13, 17], [22], [8, 13, 17, 22]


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
            ["a,b,c", "a,b"],
        ),
        ("", 'let mut p = String::from("a"); p.push_str(",b"); p += ",c";' + call("&p"), ["a,b,c"]),
        ("", 'let mut p = String::from("f("); finish(&mut p);' + call("&p"), ["?"]),
        ("", 'let mut p = String::from("f("); write!(p, "a)");' + call("&p"), ["?"]),
        ("", 'let p = match n { 0 => "a", 1 => { "b" } _ => return };' + call(), ["a", "b"]),
        ("", 'let p = if n > 0 { "a" } else if n > 1 { "b" } else { "c" };' + call(), ["a", "b", "c"]),
        ("", 'let p = "a"; for p in all {' + call() + "}", ["?"]),
        ("", 'let p = "a"; if let Some(p) = other {' + call() + "}", ["?"]),
        ("", 'let p = "a"; all.map(|p| {' + call() + "});", ["?"]),
        ("", 'let p = "a"; let p = CString::new(p)?; unsafe { LLVMRunPasses(m, p.as_ptr(), t, o) };', ["a"]),
        ("", 'LLVMRunPasses(m, c"a".as_ptr(), t, o);', ["a"]),
        ("", 'LLVMRunPasses(m, b"a\\0".as_ptr() as *const _, t, o);', ["a"]),
        ("", 'LLVMRunPasses(m, concat!("a", "\\0").as_ptr().cast::<i8>(), t, o);', ["a"]),
        ("", 'for (i, p) in ["a", "b"].iter().enumerate() {' + call() + "}", ["a", "b"]),
        ("", 'let mut p = String::from("f("); all.for_each(|n| p.push_str(n));' + call("&p"), ["f(?"]),
        ("", 'let mut p = vec!["a"]; p.append(&mut more);' + call('&p.join(",")'), ["?"]),
        ('const T: &[Row] = &[Row { id: 1, text: "a" }];', "for r in T {" + call("r.text") + "}", ["a"]),
        ("", 'for row in [(1, "a"), (2, "b")] {' + call("row.1") + "}", ["a", "b"]),
        ("", 'for (_, &(_, p)) in [("x", ("y", "a"))] {' + call() + "}", ["?"]),
        ("", 'let p = given.unwrap_or("a");' + call(), ["a"]),
        ("", 'ensure!(module.run_passes("a", &tm, o).is_ok());', ["a"]),
        ('fn pick(n: u8) -> &str { match n { 0 => "a", _ => "b" } }', call("pick(1)"), ["b"]),
        (f"fn run(p: &str) {{ {call()} }}", 'run("a"); Other::run("b");', ["a"]),
        ("", 'self.run_passes("vacuum");', []),
    ],
)
def test_pipeline_is_read(before, body, expected):
    assert commands("a.rs", unit(body, before)) == expected


@pytest.mark.parametrize(
    ("before", "body", "releases"),
    [
        ('#[cfg(feature = "llvm17-0")]\n#[inline]', "CALL", [[17]]),
        ("#[llvm_versions(..=18)]", "CALL", [OLD]),
        ("#[cfg(test)]", "CALL", [ALL]),
        ("", '#[cfg(feature = "llvm17-0")]\nCALL\nCALL', [[17], ALL]),
        ("", 'if cfg!(feature = "llvm17-0") { CALL } else { CALL } CALL', [[17], [8, 13, 22], ALL]),
        (
            "",
            "if version_meta.llvm_version.map_or(true, |v| v.major < 19) { CALL } else { CALL }",
            [OLD, NEW],
        ),
        ("", "if llvm_major < 19 { CALL return; } CALL", [OLD, NEW]),
        (
            '#[cfg(feature = "llvm17-0")] const P: &str = "a"; #[cfg(llvm19)] const P: &str = "b";',
            call("P"),
            [[17], []],
        ),
    ],
)
def test_a_test_of_the_release_is_worked_out(before, body, releases):
    found = reach("a.rs", unit(body.replace("CALL", call('"dce"')), before))
    assert sorted(found) == sorted(releases)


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


@pytest.mark.parametrize(
    "body",
    [
        'let flags = "--cfg fuzzing -C passes=sancov -C opt-level=3";',
        'let mut flags = env::var("RUSTFLAGS")?; flags.push_str(" -Cpasses=sancov"); c.env("F", &flags);',
        'let flags = format!("-C opt-level={n} \\\n   -C passes=sancov");',
        'let p = "sancov"; c.env("RUSTFLAGS", format!("-C passes={p}"));',
        'Command::new("rustc").args(&["-C", "passes=sancov"]).status();',
        'Command::new("rustc").arg("-Cpasses=sancov").status();',
        'Command::new("rustc").arg("-C").arg("passes=sancov").status();',
        '} const FLAGS: &[&str] = &["-C",\n "passes=sancov"]; fn other() {',
        'let mut flags = vec!["-g"]; flags.push("-C"); flags.push("passes=sancov");',
    ],
)
def test_the_passes_of_rustc_are_read_and_fixed(body):
    text = f"fn main() {{ {body} }}"
    assert respelled("a.rs", text, "sancov", "sancov-module") == text.replace("sancov", "sancov-module")


def test_a_message_about_the_flag_is_no_site():
    assert commands("a.rs", 'fn main() { println!("try -C passes=sancov"); get("?passes=a"); }') == []


def test_a_test_of_the_version_of_rustc_cannot_be_worked_out():
    assert reach("a.rs", 'fn f() { if rustc_version().minor < 59 { c.arg("-Cpasses=sancov"); } }') == ["?"]
    text = 'fn f() { let p = if rustc_minor > 58 && llvm_major > 12 { "a" } else { "b" };' + call() + "}"
    assert reach("a.rs", "// llvm\n" + text) == ["?", "?"]


@pytest.mark.parametrize(("after", "fails"), [("; assert!(r.is_err());", True), (".unwrap();", False)])
def test_a_test_may_expect_the_pipeline_to_be_refused(after, fails):
    text = unit('let r = module.run_passes("invalid", &tm, o)' + after)
    assert only("a.rs", text).command.context.expects_failure == fails
