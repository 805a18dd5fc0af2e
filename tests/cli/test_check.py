import json
import shutil
from importlib import metadata
from pathlib import Path

import pytest

from tests.planting import LEGACY, MIGRATED, plant

DEMO = Path(__file__).parents[2] / "fixtures/demo"


@pytest.mark.parametrize("words", ["check", "check --output-format concise", "check --statistics", "migrate"])
def test_the_demo(run, tmp_path, snapshot, words):
    shutil.copytree(DEMO, tmp_path / "demo")
    status, out, err = run(*words.split())
    assert (status, out + err) == (1, snapshot)


def test_success_is_silent(run, tmp_path):
    plant(tmp_path, {"a.sh": MIGRATED})
    assert run("check") == run("migrate", "--fix") == run("fmt", "--style", "short") == (0, "", "")
    assert run("check", "--output-format", "json") == (0, "[]\n", "")


def test_warnings_alone_exit_0(run):
    status, out, _ = run("check", "-p", "instcombine")
    assert (status, out[:8]) == (0, "warning[")


def test_json_has_the_fixed_keys_and_an_edit_that_mends_the_line(run):
    status, out, _ = run("check", "-", "--output-format", "json", stdin="\ufeffopt é -passes=simplify-cfg\n")
    (record,) = json.loads(out)
    place = {"line": 1, "column": 15, "end_line": 1, "end_column": 27}
    assert (status, "simplifycfg" in record.pop("message")) == (1, True)
    fix = {"safe": True, "edits": [{**place, "text": "simplifycfg"}]}
    assert record == {"path": "-", **place, "rule": "unknown-pass", "severity": "error", "fix": fix}


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["-p", "sroa,dce"], 0),
        (["-p", "sroa,"], 1),
        (["-p", "simplify-cfg", "--llvm", "12"], 0),
        (["-p", "simplify-cfg", "--llvm", "12..13"], 1),
        (["-p", "simplify-cfg", "--ignore", "syntax,unknown-pass"], 0),
        (["-p", "simplify-cfg", "--select", "syntax"], 0),
        (["-p", "simplify-cfg", "--select", "syntax", "--select", "unknown-pass"], 1),
        (["-p", "builtin.module(func.func(cse))"], 0),
        (["-p", "builtin.module(func.func(csee))"], 1),
    ],
)
def test_a_pipeline_on_the_command_line(run, words, status):
    assert run("check", *words)[0] == status


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("check nowhere", "nowhere: no such file or folder"),
        ("check --select unknown-pas", "did you mean `unknown-pass`?"),
        ("check --llvm 2.9", "not a release"),
        ("check . -p sroa", "not both"),
        ("check . -", "not both"),
        ("check --statistics --output-format sarif", "no sarif form"),
        ("migrate --from 17 --to 13 -p sroa", "only upgrades"),
        ("fmt --llvm 14..22", "name one release"),
        ("rule unknown", "did you mean"),
    ],
)
def test_a_mistake_is_one_line_and_exit_2(run, words, says):
    status, out, err = run(*words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert says in err


@pytest.mark.parametrize(
    "pipeline", ["function(" * 5000 + "sroa" + ")" * 5000, "sroa," * 250_000 + "sroa"], ids=len
)
def test_past_a_limit_comes_a_short_refusal(run, pipeline):
    status, out, _ = run("check", "-", stdin=f"opt -passes='{pipeline}'\n")
    assert (status, out.count("error["), len(out) < 1000) == (1, 1, True)


def test_a_stand_in_catalog_is_mentioned_once(run, tmp_path):
    plant(tmp_path, dict.fromkeys(["a.sh", "b.sh"], MIGRATED + "opt-30 -passes=sroa\nopt-3.7 -sroa\n"))
    status, _, err = run("check", "--llvm", "30", "--output-format", "json")
    assert (status, [line.split()[2] for line in err.splitlines()]) == (0, ["30", "3.7"])


def test_the_name_of_standard_input_picks_its_language_and_settings(run, tmp_path):
    plant(tmp_path, {"old/pipelint.toml": 'llvm = 12\nexclude = ["skip.py"]'})
    code = "import os\nos.system('opt -passes=loop-flatten,unknown-thing')\n"
    words = ["check", "--output-format", "concise", "--stdin-filename"]
    assert run(*words, "a.py", stdin=code)[1].startswith("a.py:2:")
    assert run(*words, "old/a.sh", "-", stdin=LEGACY) == (0, "", "")
    assert run(*words, "old/skip.py", "-", stdin=code) == (0, "", "")


def test_nameless_standard_input_may_be_a_lit_test(run):
    assert run("check", "-", stdin=f"; RUN: {LEGACY}")[0] == 1


def test_rule_lists_and_explains(run):
    assert "\nunknown-pass " in run("rule")[1]
    assert run("rule", "unknown-pass")[1].startswith("# unknown-pass\n\nError, on by default.")


def test_version(run):
    assert run("--version") == run("-V") == (0, f"pipelint {metadata.version('pipelint')}\n", "")


@pytest.mark.parametrize(("typed", "offered"), [("mi", "migrate"), ("rule needs-mem", "needs-memoryssa")])
def test_shell_completion(run, typed, offered):
    request = {"COMP_WORDS": f"pipelint {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert run(env={"_PIPELINT_COMPLETE": "complete_bash", **request})[1].split() == [offered]


@pytest.mark.parametrize(
    "words",
    [
        "",
        "a.sh --llvm 12",
        "--llvm=12 --llvm 17 --output-format=json .",
        "--output-format xml",
        "--llvm= a.sh",
    ],
)
def test_a_plain_call_does_what_it_would_through_typer(run, tmp_path, words):
    plant(tmp_path, {"a.sh": LEGACY})
    assert run("check", *words.split()) == run("check", "--select", "default", *words.split())


def test_a_small_file_imports_nothing_heavy(run, tmp_path):
    plant(tmp_path, {"a.ll": f"; RUN: {MIGRATED}"})
    log = run("check", "a.ll", env={"PYTHONPROFILEIMPORTTIME": "1"})[2]
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "pipelint.sites.plain_tests" in imported
    assert not imported & {"typer", "libcst", "rich", "pygls", "multiprocessing", "pathspec", "tomllib"}
    assert not imported & {"parsimonious", "pipelint.flow", "pipelint.llvm.migrate.command"}
