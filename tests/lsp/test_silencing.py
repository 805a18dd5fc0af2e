from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="module")

WORDS = "pipelint: ignore[unknown-pass]"
# The line that the action adds stands between two bars.
SILENCED = [
    ("a.sh", "#!/bin/sh\nif x; then\n|  # {}\n|  opt a.ll \\\n    -passes=s§ro\nfi\n"),
    ("a.sh", "|# {}\r\n|opt -passes=s§ro a.ll\r\n"),
    ("a.sh", "\ufeff|# {}\n|opt -passes=s§ro a.ll\n"),
    ("a.sh", "|# {}\n|P=s§ro\nopt -passes=$P a.ll\nopt -passes=$P b.ll\n"),
    ("a.sh", "# pipelint: ignore[syntax]\n|# {}\n|opt -passes=s§ro a.ll\n"),
    ("a.ll", "|; {}\n|; RUN: opt %s \\\n; RUN:   -passes=s§ro\n"),
    ("a.c", "|// {}\n|// RUN: opt -passes=s§ro %s\n"),
    ("Makefile", "all:\n\techo\n|# {}\n|\topt \\\n\t  -passes=s§ro a.ll\n"),
    ("Makefile", "P = a.ll \\\n  -passes=s§ro\nall:\n|# {}\n|\topt $(P)\n"),
    ("CMakeLists.txt", "execute_process(\n|  # {}\n|  COMMAND opt -passes=s§ro a.ll)\n"),
    ("Dockerfile", "FROM a\nRUN true && \\\n|  # {}\n|  opt -passes=s§ro a.ll\n"),
    ("a.yml", "steps:\n|  # {}\n|  - run: opt -passes=s§ro a.ll\n"),
    ("a.yml", "steps:\n  - run: |\n|      # {}\n|      opt -passes=s§ro a.ll\n"),
    ("a.md", "```sh\nls\n```\n\n|<!-- {} -->\n|```sh\nls\nopt -passes=s§ro a.ll\n```\n"),
    ("a.py", 'import subprocess\nsubprocess.run([\n    "opt",\n|    # {}\n|    "-passes=s§ro"])\n'),
    ("a.py", 'import os\n|# {}\n|os.system("""\n  opt -passes=s§ro a.ll\n""")\n'),
    ("a.cpp", 'void f(ModulePassManager &M) {{\n|  // {}\n|  PB.parsePassPipeline(M, "s§ro");\n}}\n'),
]


@pytest.mark.parametrize(("name", "marked"), SILENCED)
async def test_the_comment_and_its_place(edit, name, marked):
    before, comment, after = marked.format(WORDS).rsplit("|", 2)
    document = await edit(name, before + after)
    [(action, text)] = await document.actions(ignoring=True)
    assert (action.title, text) == ("Ignore unknown-pass here", (before + comment + after).replace("§", ""))
    assert await document.hold(text) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sh", "cat >a.txt <<END\nrun('opt', '-mem§2reg', '-dce')\nEND\n"),
        ("a.yml", "steps:\n  - run: >\n      opt\n      -passes=s§ro a.ll\n"),
        ("Makefile", "P = a.ll \\\n  -passes=s§ro\na:\n\topt $(P)\nb:\n\topt $(P)\n"),
        ("meson.build", "run_command('opt', '-mem§2reg', '-dce')\n"),
    ],
)
async def test_none_is_offered_where_it_would_change_a_value_or_silence_nothing(edit, name, text):
    document = await edit(name, text)
    assert document.found and await document.actions(ignoring=True) == []


async def test_the_name_of_a_rule_leads_to_its_page(edit):
    [diagnostic] = (await edit("a.sh", "opt -passes=sro a.ll\n")).diagnostics
    with open(url2pathname(urlparse(diagnostic.code_description.href).path), encoding="utf-8") as page:
        assert page.readline() == "# unknown-pass\n"
