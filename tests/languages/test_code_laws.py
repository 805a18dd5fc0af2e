"""Whatever way a command is spelled, a fix gives the words that were meant and a file that still compiles."""

import re
import shlex
from contextlib import suppress

import pytest
import tree_sitter_cpp
import tree_sitter_go
import tree_sitter_rust
from hypothesis import given
from hypothesis import strategies as st
from tree_sitter import Language, Parser

from pipelint.fixes.plan import Planner
from pipelint.model import (
    HOLE,
    Insert,
    PipelintError,
    Replace,
    Rewrite,
    Span,
    Splice,
    Unwritable,
    apply_changes,
)
from pipelint.project.settings import Settings
from pipelint.project.source import scan
from pipelint.project.workspace import Workspace
from tests.languages.splicing import fixed, only, splice
from tests.scanning import LIBRARY, sites

NAMES = st.lists(st.sampled_from(["dce", "sroa", "licm", "loop-rotate", "gvn<pre>"]), min_size=1, max_size=5)
NEW_TEXT = st.sampled_from(["x", "loop-mssa(licm)", "a<b;c>,d", "f{n=1}", "100%", "a,f(b,c)"])
NEWLINES = st.sampled_from(["\n", "\r\n"])

# Each language: its comment mark, and ways to spell a pipeline from literals with a gap between them.
COMPILED = {
    "a.cpp": (
        tree_sitter_cpp,
        ['"%s"', 'R"(%s)"', 'u8"%s"'],
        {
            "void f() { LLVMRunPasses(m, @, tm, o); }": "",
            "const char *P = @;\nvoid f() { PB.parsePassPipeline(MPM, P, true); }": "",
            'void f() { std::string P = std::string("") + @; PB.parsePassPipeline(MPM, P); }': " +",
        },
    ),
    "a.rs": (
        tree_sitter_rust,
        ['"%s"', 'r#"%s"#'],
        {
            "const P: &str = concat!(@);\nfn f() { m.run_passes(P, &machine, o); }": ",",
            'fn f() { let p = vec![@]; m.run_passes(&p.join(","), &machine, o); }': ",",
            "fn f() { m.run_passes(&format!(concat!(@)), &machine, o); }": ",",
        },
    ),
    "a.go": (
        tree_sitter_go,
        ['"%s"', "`%s`"],
        {
            "package p\nfunc f() { m.RunPasses(@, machine, o) }": " +",
            'package p\nfunc f() { p := []string{@}; m.RunPasses(strings.Join(p, ","), machine, o) }': ",",
            "package p\nfunc f() { m.RunPasses(fmt.Sprintf(@), machine, o) }": " +",
        },
    ),
}
PYTHON_PIPELINES = {
    'subprocess.run(["opt", "-passes=" @])': "",
    'P = (@)\nsubprocess.run(["opt", f"-passes={P}"])': " +",
    'P = [@]\nsubprocess.run(["opt", "-passes=%s" % ",".join(P)])': ",",
    'P = [@]\nsubprocess.run("opt -passes={}".format(",".join(P)).split())': ",",
    'P = (@)\nsubprocess.run(shlex.split("opt \'-passes=" + P + "\'"))': "",
    'P = [@]\nos.system("opt \'-passes=" + ",".join(P) + "\' a.ll")': ",",
}
PYTHON_LITERALS = ['"%s"', "'%s'", 'f"%s"', '"""%s"""']


def run_python(text):
    """The words that the script really hands over. It is this file's own, never a user's."""
    ran = []
    system = type("os", (), {"system": lambda line: ran.append(shlex.split(line))})
    subprocess = type("subprocess", (), {"run": ran.append})
    exec(text.removeprefix("\ufeff"), {"subprocess": subprocess, "os": system, "shlex": shlex})
    return tuple(*ran)


@st.composite
def laid_out(draw, literals, joiner, comment):
    gaps = st.sampled_from([" ", "", "\n    ", "\n\t", f"  {comment} note, é\n    "])
    first, *rest = literals
    return first + "".join(joiner + (draw(gaps) or " " * (not joiner)) + literal for literal in rest)


@st.composite
def pipelines(draw, frames, forms, comment):
    frame, names = draw(st.sampled_from(sorted(frames))), draw(NAMES)
    parts = names if "oin(" in frame else [name + "," for name in names[:-1]] + names[-1:]
    literals = [draw(st.sampled_from(forms)) % part for part in parts]
    return frame.replace("@", draw(laid_out(literals, frames[frame], comment)))


@st.composite
def splices(draw, site):
    """A change of a run of passes, or a wrapping of it in an adaptor."""
    word = 1 if site.command.words[0] == "opt" else 0
    text = site.command.words[word]
    passes = list(re.compile("[^,]+").finditer(text, text.find("=") + 1))
    first = draw(st.integers(0, len(passes) - 1))
    start, end = passes[first].start(), passes[draw(st.integers(first, len(passes) - 1))].end()
    return [Splice(word, Span(start, end), draw(NEW_TEXT | st.just(f"function({text[start:end]})")))]


def saved(draw, site_text, comment):
    """The file, and what comes before and after the site in it."""
    newline = draw(NEWLINES)
    head = f'{comment} llvm "dce" \U0001f600{newline}'
    tail = f"{newline}{comment} dce" + draw(st.sampled_from(["", newline]))
    return head + site_text.replace("\n", newline) + tail, head, tail


def assert_rest_is_kept(before, after, head, tail):
    assert after.startswith(head) and after.endswith(tail)
    assert after.count("note, é") == before.count("note, é")
    assert ("\r" not in before and "\r" not in after) or after.count("\r\n") == after.count("\n")


@pytest.mark.parametrize("path", COMPILED)
@given(data=st.data())
def test_a_fix_in_a_compiled_language(path, data):
    grammar, forms, frames = COMPILED[path]
    text, head, tail = saved(data.draw, data.draw(pipelines(frames, forms, "//")), "//")
    site = only(path, text)
    after = fixed(path, text, site, data.draw(splices(site)))
    assert not Parser(Language(grammar.language())).parse(after.encode() + b"\n").root_node.has_error
    assert_rest_is_kept(text, after, head, tail)
    assert re.sub(r"\W", "", skeleton(after)) == re.sub(r"\W", "", skeleton(text))


def skeleton(text):
    """The code without its string literals."""
    return re.sub(r'(?:u8|R|r#|f)?(?:"[^"]*"|`[^`]*`)', "", text)


@given(data=st.data())
def test_a_fix_of_a_pipeline_in_python(data):
    text, head, tail = saved(data.draw, data.draw(pipelines(PYTHON_PIPELINES, PYTHON_LITERALS, "#")), "#")
    site = only("a.py", text)
    assert site.command.words == run_python(text)
    changes = data.draw(splices(site))
    after = fixed("a.py", text, site, changes)
    assert run_python(after) == apply_changes(site.command.words, changes)
    assert_rest_is_kept(text, after, head, tail)


@given(data=st.data())
def test_a_fix_of_the_words_in_python(data):
    frame = data.draw(
        st.sampled_from(
            [
                'subprocess.run(["opt", @])',
                'F = (@,\n)\nsubprocess.run(["opt", *F, "a.ll"])',
                'c = ["opt"]\nc += [@]\nsubprocess.run(c)',
                'c = ["opt"]\nc.extend([\n  @,  # note, é\n])\nsubprocess.run(c)',
                'os.system(" ".join(["opt", @]))',
                'subprocess.run("opt".split() + [@])',
            ]
        )
    )
    flags = [f"-f{index}" for index in range(data.draw(st.integers(1, 5)))]
    literals = [data.draw(st.sampled_from([*PYTHON_LITERALS, '("%s")'])) % flag for flag in flags]
    text, head, tail = saved(data.draw, frame.replace("@", data.draw(laid_out(literals, ",", "#"))), "#")
    site = only("a.py", text)
    words = st.lists(NEW_TEXT.map("-passes={}".format), min_size=1, max_size=2).map(tuple)
    changes = [Replace(data.draw(st.integers(1, len(flags))), data.draw(words))]
    for word in sorted(set(range(1, len(flags) + 1)) - {changes[0].word}):
        changes += data.draw(st.sampled_from([[], [Replace(word, ())], [Insert(word, ("-new",))]]))
    after = fixed("a.py", text, site, changes)
    assert run_python(after) == apply_changes(site.command.words, changes)
    assert_rest_is_kept(text, after, head, tail)


SCRAPS = [
    *"\"'`()[]{},;+=&*.:#%\\ \n\f\0?",
    "\udce9",
    "\ufeff",
    "\r\n",
    "P",
    "p",
    "/*",
    "if ",
    "\n#if 0\n",
    "\n#else\n",
]


@pytest.mark.parametrize("path", [*COMPILED, "a.py"])
@given(data=st.data())
def test_a_damaged_file_never_crashes(path, data):
    _, forms, frames = COMPILED.get(path, (None, PYTHON_LITERALS, PYTHON_PIPELINES))
    text = data.draw(pipelines(frames, forms, "#" if path == "a.py" else "//"))
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        text = (
            text[:at] + data.draw(st.sampled_from(["", *SCRAPS])) + text[at + data.draw(st.integers(0, 3)) :]
        )
    with suppress(PipelintError):
        for site in sites(path, text):
            for index, word in enumerate(site.command.words):
                start, end = site.place.locate(index)
                assert 0 <= start <= end <= len(text)
                with suppress(Unwritable):
                    site.place.write(
                        [Splice(index, Span(0, len(word)), "x")] if word and HOLE not in word else []
                    )


RUN_C = '#include "p.h"\nvoid f() { LLVMRunPasses(m, P, tm, o); }'
RUN_RUST = "fn f() { m.run_passes(p::P, &machine, o); }"
RUN_GO = "package a\nfunc f() { m.RunPasses(p.P, machine, o) }"
PROJECTS = [
    (
        {"p.h": '#ifndef P_H\n#define P_H\n#define P "rotate"\n#endif\n', "a.c": RUN_C},
        {"b.c": '#include "p.h"\n#define Q P\nvoid g() { store(Q); }'},
    ),
    (
        {"p.c": 'const char *P = "rotate";', "p.h": "extern const char *P;", "a.c": RUN_C},
        {"b.c": '#include "p.h"\nvoid g() { store(P); }'},
    ),
    (
        {"p.rs": 'pub const P: &str = "rotate";', "a.rs": f"mod p;\n{RUN_RUST}"},
        {"b.rs": "use p::P as Q;\nfn g() { store(Q); }"},
    ),
    (
        {"p.go": 'package p\nconst P = "rotate"', "a.go": RUN_GO},
        {"b.go": "package a\nvar row = Row{Name: p.P}"},
    ),
]


def sources_in(folder, files):
    """Those of the first file."""
    for name, text in files.items():
        (folder / name).write_text(text)
    name, text = next(iter(files.items()))
    return scan(str(folder / name), text, Settings(LIBRARY), Workspace(str(folder)))


@pytest.mark.parametrize(("files", "other_use"), PROJECTS)
def test_a_definition_is_fixed_unless_another_file_uses_it(tmp_path, files, other_use):
    def draft(files):
        source = sources_in(tmp_path, files)
        (site,) = source.sites
        return Planner(source).draft(site, Rewrite((splice(site, "rotate", "dce"),)))

    assert not draft(files).risk
    with pytest.raises(Unwritable, match=r"also used on line \d of b\."):
        draft(files | other_use)


@pytest.mark.parametrize("test", ["#ifdef OLD", "#if !MODERN"])
def test_a_header_may_hold_the_test_of_the_release(tmp_path, test):
    header = "#if LLVM_VERSION_MAJOR < 13\n#define OLD\n#endif\n#define MODERN (LLVM_VERSION_MAJOR >= 13)\n"
    text = f'#include "p.h"\n{test}\nvoid f() {{ LLVMRunPasses(m, "dce", tm, o); }}\n#endif\n'
    (site,) = sources_in(tmp_path, {"a.c": text, "p.h": header}).sites
    assert max(site.command.context.releases).major == 12
