"""Tests before and after a migration, under the real lit and a stand-in `opt` that records its arguments."""

import os
import subprocess
import sys

import pytest

from pipelint.findings.checking import check
from pipelint.findings.rewriting import migrate
from pipelint.model import apply_edits
from tests.planting import plant
from tests.scanning import commands, source_of

CONFIGURATION = """import lit.formats
config.name = "t"
config.suffixes = [".ll"]
config.test_format = lit.formats.ShTest(False)
config.available_features.add("x")
"""


@pytest.fixture
def lit(tmp_path):
    """The calls of `opt` that a test makes."""

    def run(text):
        log = tmp_path / "log"
        log.write_text("")
        plant(
            tmp_path,
            {"lit.cfg": CONFIGURATION, "t.ll": text, "opt": f'#!/bin/sh\necho opt "$@" >> "{log}"\n'},
        )
        (tmp_path / "opt").chmod(0o755)
        environment = {**os.environ, "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
        words = [sys.executable, "-c", "from lit.main import main; main()", "-v", tmp_path / "t.ll"]
        done = subprocess.run(words, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return log.read_text().splitlines()

    return run


@pytest.mark.parametrize(
    "text",
    [
        "; RUN: opt -S # a | opt -passes=dce\n",
        "; RUN: opt -passes=function(dce)\n",
        "; RUN: %if x %{true && true%} | opt -S\n",
    ],
)
def test_lit_passes_the_words_that_are_read(lit, text):
    assert sorted(lit(text)) == sorted(commands("t.ll", text))


@pytest.mark.parametrize(
    "text",
    [
        "; DEFINE: %{f} = opt -sroa \\\n; DEFINE:  -dce\n; RUN: %{f} -S\n",
        "; DEFINE: %{f} = opt -sroa \\\n; DEFINE:  -dce \\\n; DEFINE: -S\n; RUN: %{f}\n",
        "; DEFINE: %{f} = \\\n; DEFINE: -dce\n; RUN: opt -sroa %{f} -S\n",
        "; DEFINE: %{f} = -S \\\r\n; DEFINE: -dce\r\n; RUN: opt -sroa %{f}\r\n",
    ],
)
def test_lit_takes_a_migrated_definition(lit, text):
    after = apply_edits(text, migrate(source_of("t.ll", text)).edits)
    assert lit(after) == ["opt -passes=sroa,dce -S"]


def test_lit_takes_parameters_only_in_quotes(lit):
    text = "; RUN: opt -passes=default<O2> -S\n"
    (finding,) = check(source_of("t.ll", text))
    assert lit(apply_edits(text, finding.fix.edits)) == ["opt -passes=default<O2> -S"]
