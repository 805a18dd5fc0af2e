"""Flags that are put together as a script runs, and converted where they reach opt."""

import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from pipelint.cli.app import app
from tests.planting import plant

CHOSEN = """import os, subprocess, sys

flags = [flag for flag in ["-mem2reg", "-globaldce", "-dce"] if "--no" + flag not in sys.argv]
flags += os.environ.get("MORE", "").split()


# Starts any tool.
def run(command):
    {}


run({})
"""
LOOP = """#!/bin/sh
# Tidies a file.
flags=
for word in -mem2reg -globaldce -dce; do
  case " $* " in *" --no$word "*) ;; *) flags="$flags $word" ;; esac
done
{} -enable-new-pm=0 $flags $MORE -S 'my file.ll'
"""
SCRIPTS = [
    ("a.py", CHOSEN.format("subprocess.check_call(command)", '["opt", "-S", "my file.ll"] + flags')),
    (
        "a.py",
        CHOSEN.format("subprocess.run(args=command)", '["nice", "-n1", "opt", *flags, "-S", "my file.ll"]'),
    ),
    (
        "a.py",
        CHOSEN.format("os.system(command)", '"opt " + " ".join(flags) + " -S \'my file.ll\' | tr -d x"'),
    ),
    ("a.sh", LOOP.format("opt")),
    ("a.sh", LOOP.format("LANG=C nice -n 1 opt")),
]


def pipelint(*words):
    return CliRunner().invoke(app(), words, catch_exceptions=False)


def rules():
    return [each["rule"] for each in json.loads(pipelint("check", "--output-format", "json").stdout)]


@pytest.fixture
def run(here, tmp_path):
    """Runs a script with an opt that prints its words."""
    plant(tmp_path, {"bin/opt": "#!/bin/sh\nprintf '%s\\n' \"$@\"\n"})
    (tmp_path / "bin/opt").chmod(0o755)

    def started(name, *words, more=""):
        environment = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}", "MORE": more}
        program = sys.executable if name.endswith(".py") else "sh"
        return subprocess.run([program, name, *words], env=environment, capture_output=True, text=True)

    return started


@pytest.mark.parametrize(("name", "text"), SCRIPTS)
def test_opt_gets_one_pipeline_of_the_flags_that_are_chosen(here, run, name, text):
    plant(here, {name: text})
    assert "needs --unsafe: its flags are put together" in pipelint("migrate", "--fix").output
    assert (here / name).read_text() == text
    pipelint("migrate", "--fix", "--unsafe")
    assert sorted(run(name).stdout.splitlines()) == [
        "-S",
        "-passes=function(mem2reg),globaldce,function(dce)",
        "my file.ll",
    ]
    assert "-passes=function(mem2reg),function(dce)\n" in run(name, "--no-globaldce").stdout
    assert "-unroll-count=2\n" in run(name, more="-unroll-count=2").stdout
    stopped = run(name, more="-gvn")
    assert stopped.returncode and not stopped.stdout and "has no entry for -gvn" in stopped.stderr
    converted = (here / name).read_text()
    assert rules() == []
    pipelint("migrate", "--fix", "--unsafe")
    assert (here / name).read_text() == converted


@pytest.mark.parametrize(("name", "text"), [SCRIPTS[0], SCRIPTS[3]])
@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ('-globaldce", "-dce', '-gvn", "-dce', "mixed-flags"),
        ("function(dce)", "function(globaldce)", "wrong-level"),
    ],
)
def test_check_goes_by_the_table(here, name, text, old, new, rule):
    plant(here, {name: text})
    pipelint("migrate", "--fix", "--unsafe")
    edited = (
        (here / name)
        .read_text()
        .replace(old, new)
        .replace(old.replace('", "', " "), new.replace('", "', " "))
    )
    plant(here, {name: edited})
    assert rule in rules()


def test_another_tool_goes_through_the_same_call_unchanged(here, run):
    plant(here, {"a.py": SCRIPTS[0][1] + 'run(["echo", "-mem2reg", "-x"])\n'})
    pipelint("migrate", "--fix", "--unsafe")
    assert run("a.py").stdout.endswith("\n-mem2reg -x\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", CHOSEN.format("os.system(command)", '"cd build && opt " + " ".join(flags) + " a.ll"')),
        ("a.py", CHOSEN.format("elsewhere.run_tool(command)", '["opt", "a.ll"] + flags')),
        ("a.sh", LOOP.format("opt -analyze")),
        ("a.sh", LOOP.format('sh -c "opt').replace(".ll'", ".ll'\"")),
    ],
)
def test_what_the_function_could_not_convert_is_left(here, name, text):
    plant(here, {name: text})
    pipelint("migrate", "--fix", "--unsafe")
    assert "join_legacy_passes" not in (here / name).read_text() and rules()


@pytest.mark.parametrize(("name", "text"), [SCRIPTS[0], SCRIPTS[3]])
def test_line_ends_are_kept(here, name, text):
    results = []
    for newline in ("\n", "\r\n"):
        plant(here, {name: text.replace("\n", newline)})
        pipelint("migrate", "--fix", "--unsafe")
        results.append((here / name).read_bytes())
    assert b"join_legacy_passes" in results[0] and results[1] == results[0].replace(b"\n", b"\r\n")
