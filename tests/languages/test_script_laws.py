"""What holds for every kind of script, on generated files and under the real bash, make and cmake."""

import json
import os
import re
import shlex
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pipelint.languages import signs
from pipelint.model import (
    Insert,
    MergeStderr,
    PipelintError,
    Replace,
    Span,
    Splice,
    Unwritable,
    apply_changes,
    apply_edits,
)
from tests.languages.trial import changes_for
from tests.scanning import commands, sites

FIXTURES = Path(__file__).parents[2] / "fixtures" / "scripts"


def shell_words(script):
    return shlex.split(script.replace("\\\n", ""), comments=True)


def lit_words(text):
    lines = [line.split("RUN:")[1].rstrip() for line in text.splitlines() if "RUN:" in line]
    assert all(line.strip(" \\") for line in lines), "an empty continuation"
    return shlex.split("\n".join(lines).replace("\\\n", "").replace("%%", "%").partition(" | ")[0])


def yaml_words(text):
    return shell_words(yaml.safe_load(text)["run"])


def markdown_words(text):
    (fence,) = [token for token in MarkdownIt().parse(text) if token.type == "fence"]
    return shell_words(fence.content.removeprefix("$ "))


def docker_words(text):
    return shell_words(text.replace("\r", "").partition("RUN ")[2])


def json_words(text):
    return json.loads(text.partition("CMD ")[2])


class Shape(NamedTuple):
    """A file with `«` and `»` round the text that a fix may change, and `@` for the arguments."""

    path: str
    template: str
    line_break: str
    read: object = None  # another reader of the language; without one, the real tool is run
    spell: object = shlex.quote
    blank: str = " "


def cmake_word(word):
    return f'"{word}"' if re.search(r"[<>();]", word) else word


def cmake_file(body):
    return f"cmake_minimum_required(VERSION 3.16)\nproject(t NONE)\n{body}\n"


SHAPES = {
    "shell": Shape("a.sh", "true && opt«@» # c\n", " \\\n  "),
    "shell -c": Shape("a.sh", 'sh -c "opt«@»"\n', " "),
    "shell document": Shape("a.sh", "sh <<E\nopt«@»\nE\n", " "),
    "shell variable": Shape("a.sh", 'F="«-S@»"\nopt« $F»\n', "\n  ", spell=str),
    "shell array": Shape("a.sh", 'F=(«@ »)\nopt« "${F[@]}"»\n', " # c\n  "),
    "make": Shape("Makefile", "x:\n\t@opt«@»\n", " \\\n\t  "),
    "make variable": Shape("Makefile", "F = «-S@» # c\nx:\n\t@opt« $(F)»\n", " \\\n  "),
    "cmake": Shape(
        "CMakeLists.txt", cmake_file("add_custom_target(t ALL opt«@ »VERBATIM)"), " # c\n  ", spell=cmake_word
    ),
    "cmake list": Shape(
        "CMakeLists.txt",
        cmake_file("set(F«@»)\nexecute_process(COMMAND opt« ${F}»)"),
        "\n  ",
        spell=lambda word: cmake_word(word).replace(";", "\\;"),
    ),
    "cmake with expanded lists": Shape(
        "CMakeLists.txt",
        cmake_file("add_custom_target(t ALL opt«@ »COMMAND_EXPAND_LISTS VERBATIM)"),
        "\n  ",
        spell=lambda word: cmake_word(word).replace(";", "\\;"),
    ),
    "cmake without VERBATIM": Shape(
        "CMakeLists.txt",
        cmake_file("add_custom_target(t ALL opt«@»)"),
        "\n  ",
        spell=lambda word: cmake_word(shlex.quote(word)),
    ),
    "lit": Shape("t.ll", "; RUN: opt«@ »| FileCheck %s\n; CHECK: -dce\n", " \\\n; RUN:   ", lit_words),
    "dockerfile": Shape("Dockerfile", "FROM scratch\nRUN opt«@»\n", " \\\n  ", docker_words),
    "dockerfile list": Shape("Dockerfile", 'CMD ["opt"«@»]\n', ", ", json_words, json.dumps, ", "),
    "yaml plain": Shape("a.yml", "run: opt«@» # c\nname: x\n", "\n  ", yaml_words),
    "yaml single": Shape(
        "a.yml", "run: 'opt«@»'\n", "\n  ", yaml_words, lambda w: shlex.quote(w).replace("'", "''")
    ),
    "yaml double": Shape("a.yml", 'run: "opt«@»"\n', "\n  ", yaml_words),
    "yaml literal": Shape("a.yml", "run: |\n  opt«@»\nname: x\n", " \\\n    ", yaml_words),
    "yaml folded": Shape("a.yml", "run: >\n  opt«@»\nname: x\n", "\n  ", yaml_words),
    "markdown": Shape(
        "a.md", "> - a\n>   ```console\n>   $ opt«@»\n>   ```\n", " \\\n>     ", markdown_words
    ),
}
WORDS = st.sampled_from(["-dce", "-S", "in.ll", "-passes=a,b", "-passes=f(a<b;c>)", "-o"])
TEXTS = st.sampled_from(
    ["x", "f(x)", "x<a;b>", "x,y", "x{a=1 b=2}", "x{a='b'}", 'x{a="b"}', "$x", "a#b", "5%"]
)
NEW_WORDS = st.lists(TEXTS.map("-passes={}".format), max_size=2).map(tuple)


@st.composite
def cases(draw, shape):
    """A file, the spans of it that may change, its one site, and changes to that."""
    words = draw(st.lists(WORDS, min_size=1, max_size=5))
    gaps = st.sampled_from([shape.blank, shape.line_break])
    marked = shape.template.replace("@»", "\1»").replace("@ »", "\1 »")
    marked = marked.replace("\1", "".join(draw(gaps) + shape.spell(word) for word in words))
    if shape.read and draw(st.booleans()):
        marked = marked.replace("\n", "\r\n")
    outside = re.split("«.*?»", marked, flags=re.DOTALL)
    text = re.sub("[«»]", "", marked)
    (site,) = sites(shape.path, text)
    assert site.command.words[-len(words) :] == tuple(words)
    changes = []
    for index, word in list(enumerate(site.command.words))[1:]:
        start = draw(st.integers(0, len(word) - 1))
        span = Span(start, draw(st.integers(start + 1, len(word))))
        options = [
            [],
            [Replace(index, ())],
            [Replace(index, draw(NEW_WORDS))],
            [Insert(index, draw(NEW_WORDS))],
        ]
        options += [[Splice(index, span, draw(TEXTS))]] * (start > 0)
        changes += draw(st.sampled_from(options))
    return text, outside, site, changes


def written(shape, case):
    """The file after the changes, and the words that it should give; None where they are refused."""
    text, outside, site, changes = case
    try:
        after = apply_edits(text, site.place.write(changes))
    except Unwritable:
        return None
    assert re.fullmatch(".*".join(map(re.escape, outside)), after, re.DOTALL)
    meant = apply_changes(site.command.words, changes)
    assert [found.command.words for found in sites(shape.path, after)] == [meant]
    return after, list(meant)


@pytest.mark.parametrize("name", SHAPES)
@given(data=st.data())
def test_a_fix_gives_the_intended_words_and_changes_nothing_else(name, data):
    shape = SHAPES[name]
    result = written(shape, data.draw(cases(shape)))
    assume(result)
    if shape.read:
        assert shape.read(result[0]) == result[1]


RUNNERS = {"a.sh": "bash a.sh", "Makefile": "make -s", "CMakeLists.txt": "cmake -B b && cmake --build b"}


@pytest.mark.parametrize("name", [name for name, shape in SHAPES.items() if not shape.read])
def test_the_real_tool_passes_the_intended_words(name, tmp_path):
    shape = SHAPES[name]
    runner = RUNNERS[shape.path]
    if not shutil.which(runner.split()[0]):
        pytest.skip(f"{runner.split()[0]} is not on PATH")
    fake, log = tmp_path / "opt", tmp_path / "log"
    fake.write_text(f"#!/bin/sh\nprintf '%s\\n' opt \"$@\" > {shlex.quote(str(log))}\n")
    fake.chmod(0o755)
    ran = []

    @settings(max_examples=12 if "cmake" in name else 40)
    @given(cases(shape))
    def run(case):
        if result := written(shape, case):
            (tmp_path / shape.path).write_text(result[0])
            log.unlink(missing_ok=True)
            environment = {**os.environ, "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
            subprocess.run(runner, shell=True, cwd=tmp_path, env=environment, check=True, capture_output=True)
            assert log.read_text().splitlines() == result[1]
            ran.append(result)

    run()
    assert len(ran) > 3


SYNTAX = """opt opt opt -dce -licm -passes=licm $F ${F} $(F) "${F[@]}" %{F} F= F=( %s %if %{ %} ' " ` \\ $
    $( ${ $' (( ( ) { } [[ ]] | || && ; ;; < > << <<E E 2>&1 # if then fi case in esac do done sh -c eval
    ifeq endif else define endef += : $(shell set( COMMAND list(APPEND $< [=[ - ENV RUN CMD [ ] ,
    ``` run: env: -Wl,--lto-newpm-passes=licm"""
SCRAPS = [
    *SYNTAX.split(),
    *[" "] * 30,
    *["\n", "\n", "\r\n", "\t", "\\\n", "\0", "\udce9", "\ufeff", "\n; RUN: ", "\n; DEFINE: %{F} = "],
]
OPENINGS = {
    "a.sh": "F=-dce\nopt ",
    "t.ll": "; RUN: opt ",
    "Makefile": "F = -dce\nx:\n\topt ",
    "CMakeLists.txt": "set(F -dce)\nadd_custom_target(t opt ",
    "Dockerfile": "ENV F=-dce\nRUN opt ",
    "a.yml": "run: |\n  opt ",
    "a.md": "```sh\nopt ",
}


@pytest.mark.parametrize("path", OPENINGS)
@settings(max_examples=300)
@given(scraps=st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join), opened=st.booleans())
def test_no_text_crashes_a_lowering(path, scraps, opened):
    text = OPENINGS[path] * opened + scraps + ")" * (path == "CMakeLists.txt")
    with suppress(PipelintError):
        for command, place, *_ in sites(path, text):
            for span in (place.extent, *map(place.locate, range(len(command.words)))):
                assert 0 <= span.start <= span.end <= len(text)
            with suppress(Unwritable):
                edits = place.write([*changes_for(command.words), MergeStderr()][: 1 if opened else None])
                assert all(0 <= start <= end <= len(text) for (start, end), _ in edits)


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.removesuffix("\n"),
    "trailing spaces": lambda text: re.sub(r"(?<!\\)\n", "  \n", text),
}


def all_fixed(path, text):
    return apply_edits(
        text,
        [edit for site in sites(path, text) for edit in site.place.write(changes_for(site.command.words))],
    )


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("fixture", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)
def test_a_file_saved_another_way_gives_the_same_commands_and_the_same_fix(fixture, way):
    text, save = fixture.read_text(), SAVED[way]
    assert commands(fixture.name, save(text)) == commands(fixture.name, text) != []
    assert all_fixed(fixture.name, save(text)) == save(all_fixed(fixture.name, text)) != save(text)


@pytest.mark.parametrize(
    ("path", "text", "count"),
    [
        ("tools/run", "#!/usr/bin/env bash\nopt -dce", 1),
        ("run.sh.in", "@OPT@ -dce\nopt -dce", 2),
        ("sub\\Makefile.common", "x:\n\topt -dce", 1),
        ("dev.Dockerfile", "RUN opt -dce", 1),
        ("lit.local.cfg", "import os\nos.system('opt -dce')", 1),
        ("both.sh", "# RUN: opt -a\nopt -b\n# RUN: opt -c", 3),
        ("notes.txt", "opt -dce", 0),
    ],
)
def test_the_language_is_picked_by_name_and_content(path, text, count):
    starts = [site.place.extent.start for site in sites(path, text)]
    assert len(starts) == count
    assert starts == sorted(starts)


@pytest.mark.parametrize("call", ["PB.parsePassPipeline(", "PB.parseAAPipeline(", "PassManager.parse("])
def test_the_byte_search_lets_calls_through(call):
    assert signs.may_hold_sites(call)
