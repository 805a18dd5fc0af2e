"""The baseline, and the flags and settings with which an old repository takes pipelint on."""

import json
from pathlib import Path

import pytest

from tests.planting import LEGACY, MIGRATED, plant

BASELINE = "pipelint-baseline.json"
OLD = f"{LEGACY}opt -passes=nosuch in.ll\n{LEGACY}"
WARNING = "opt -passes=instcombine in.ll\n"


@pytest.fixture(autouse=True)
def repository(tmp_path):
    plant(tmp_path, {".git/HEAD": ""})


@pytest.fixture
def found(run):
    def check(*words):
        out = run("check", "--output-format", "json", *words)[1]
        return [f"{each['path']}:{each['line']} {each['rule']}" for each in json.loads(out)]

    return check


def test_only_new_findings_are_reported(run, found, tmp_path):
    plant(tmp_path, {"tools/a.sh": OLD})
    assert run("baseline") == (0, "", f"note: {BASELINE} holds 3 findings: 3 added, 0 dropped\n")
    assert run("check") == (0, "", "")
    plant(
        tmp_path,
        {"tools/a.sh": "\ufeff# moved\r\n" + "".join(f"\t{line}\r\n" for line in OLD.split("\n")[::-1])},
    )
    assert found() == found("tools/a.sh") == []
    assert len(found("--no-baseline")) == 3
    plant(tmp_path, {"tools/a.sh": f"opt -gvn in.ll\n{OLD}{LEGACY}", "b.sh": LEGACY})
    assert found() == ["b.sh:1 legacy-flag", "tools/a.sh:1 legacy-flag", "tools/a.sh:5 legacy-flag"]
    assert "Found 3 new errors." in run("check")[2]


def test_the_file_is_fit_to_commit(run, tmp_path, snapshot):
    plant(tmp_path, {"tools/a.sh": OLD, "b.ll": b"; RUN: opt -dce %s ; caf\xe9\n"})
    run("baseline")
    assert (tmp_path / BASELINE).read_text() == snapshot


def test_pruning_drops_what_is_gone_and_adds_nothing(run, found, tmp_path):
    plant(tmp_path, {"a.sh": OLD, "b.sh": LEGACY, "c/c.sh": LEGACY})
    run("baseline")
    assert "0 dropped" in run("baseline", "--prune", "--exclude", "b.sh")[2]
    plant(tmp_path, {"a.sh": f"{LEGACY}opt -gvn in.ll\n", "c/c.sh": MIGRATED})
    (tmp_path / "b.sh").unlink()
    assert "holds 4 findings: 0 added, 1 dropped" in run("baseline", "--prune", "c")[2]
    assert "holds 1 finding: 0 added, 3 dropped" in run("baseline", "--prune")[2]
    assert found() == ["a.sh:2 legacy-flag"]


SAMPLE = {
    ".gitignore": "local.sh\n",
    "local.sh": "export TOKEN=hush P=-sroa\n",
    "r.sh": ". ./local.sh\nopt $P a.ll\nopt $P -gvn b.ll\n",
    "a.sh": """opt -mem2reg a.ll
opt -mem2reg a.ll
opt -passes=nosuch,other a.ll
mlir-opt --nosuch --cse --canonicalize="k=hush" a.mlir
mlir-opt --pass-pipeline="builtin.module(cse{key=hush})"
opt -passes="sroa<hush>" -disable-inlining --token=hush a
""",
    "t.ll": b"; RUN: opt -dce %s ; caf\xe9\n",
    "c.c": """#include <llvm-c/Core.h>
void f(LLVMModuleRef m) {
  LLVMPassManagerRef p = LLVMCreatePassManager();
  LLVMAddGVNPass(p);
  LLVMRunPassManager(p, m);
}
""",
}
FORMAT_1 = Path(__file__).with_name("baseline-format-1.json").read_text()
"""What pipelint 0.1.0 wrote for the sample."""


def test_the_file_holds_no_other_text_of_a_line(run, found, tmp_path):
    plant(tmp_path, SAMPLE)
    run("baseline")
    assert "hush" not in (tmp_path / BASELINE).read_text()
    assert found() == found("r.sh") == found("local.sh") == []


@pytest.mark.parametrize(
    ("path", "old", "new", "reported"),
    [
        ("a.sh", "a.ll", "other.ll -S", []),
        ("r.sh", "-gvn", "-gvn \\\n  -dce", ["local.sh:1 legacy-flag"]),
        ("r.sh", "b.ll", "b.ll\nopt $P c.ll", ["local.sh:1 legacy-flag"]),
        ("a.sh", "-disable-inlining", "-disable-opt", ["a.sh:6 unavailable-option"]),
        ("a.sh", "--cse", "--cse --sccp", ["a.sh:4 mlir-unknown-option"]),
        ("c.c", "GVNPass(p);", "GVNPass(p);\n  LLVMAddLICMPass(p);", ["c.c:4 removed-pass-api"]),
    ],
)
def test_other_passes_and_other_uses_are_new(run, found, tmp_path, path, old, new, reported):
    plant(tmp_path, SAMPLE)
    run("baseline")
    plant(tmp_path, {path: SAMPLE[path].replace(old, new)})
    assert found() == reported


def test_a_call_is_a_use_of_a_variable_but_not_of_a_command(run, found, tmp_path):
    text = 'P=-sroa\nany() { opt "$@"; }\none() { opt -dce "$1"; }\nany $P a.ll\none a.ll\n'
    plant(tmp_path, {"a.sh": text})
    run("baseline")
    plant(tmp_path, {"a.sh": f"{text}any $P b.ll\none b.ll\n"})
    assert found() == ["a.sh:1 legacy-flag"]


@pytest.mark.parametrize("path", ["flags.sh", "lib.sh", "a.sh"])
def test_a_run_on_one_file_keeps_the_findings_that_span_several(run, found, tmp_path, path):
    script = ". ./flags.sh\n. ./lib.sh\nany $P a.ll\nany -gvn a.ll\n"
    files = {"flags.sh": "P=-sroa\n", "lib.sh": 'any() { opt "$@"; }\nopt $P c.ll\n', "a.sh": script}
    plant(tmp_path, {**files, "b.sh": script})
    run("baseline")
    assert found(path) == []
    assert "0 added, 0 dropped" in run("baseline", path)[2]


def test_format_1_puts_off_the_same_findings(found, tmp_path):
    plant(tmp_path, {**SAMPLE, BASELINE: FORMAT_1})
    assert found() == []
    plant(tmp_path, {"a.sh": f"opt -mem2reg new.ll\n{SAMPLE['a.sh']}opt -mem2reg a.ll\n"})
    assert found() == ["a.sh:1 legacy-flag", "a.sh:8 legacy-flag"]


@pytest.mark.parametrize(
    "words", ["--prune", "t.ll", "--prune r.sh", "--exclude a.sh,new.sh", "--llvm 12 --prune .gitignore"]
)
def test_an_upgrade_loses_no_entry_and_adds_none(run, found, tmp_path, words):
    plant(tmp_path, {**SAMPLE, BASELINE: FORMAT_1, "new.sh": LEGACY})
    assert "holds 12 findings: 0 added, 0 dropped" in run("baseline", *words.split())[2]
    text = (tmp_path / BASELINE).read_text()
    assert json.loads(text)["format"] == 2
    assert "hush" not in text
    assert found() == ["new.sh:1 legacy-flag"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<<<<<<< HEAD", "is damaged"),
        ('{"format": 1, "findings": [1]}', "is damaged"),
        ('{"format": 3}', "format 3"),
    ],
)
def test_a_baseline_that_cannot_be_read_is_one_error(run, tmp_path, text, said):
    plant(tmp_path, {"a.sh": LEGACY, "b.sh": LEGACY, BASELINE: text})
    for command in ("check", "baseline"):
        status, out, err = run(command)
        assert (status, out, err.count(said)) == (2, "", 1)
    assert (tmp_path / BASELINE).read_text() == text


def test_the_hook_of_migrate_does_not_block_on_an_old_finding(run, tmp_path):
    plant(tmp_path, {"a.sh": OLD})
    run("baseline")
    plant(tmp_path, {"a.sh": f"{OLD}opt -dce in.ll\n"})
    assert run("migrate", "--fix", "a.sh", env={"PRE_COMMIT": "1"})[0] == 0
    assert (tmp_path / "a.sh").read_text() == f"{OLD}opt -passes=dce in.ll\n"
    assert run("migrate", "--fix", "a.sh")[0] == 1


def test_per_file_ignores(run, found, tmp_path):
    settings = '[per-file-ignores]\n"old/" = ["legacy-flag"]\n"*.ll" = ["all"]\n'
    plant(
        tmp_path, {"pipelint.toml": settings, "old/a.sh": OLD, "b.sh": LEGACY, "c.ll": "; RUN: opt -dce %s\n"}
    )
    assert found() == ["b.sh:1 legacy-flag", "old/a.sh:2 unknown-pass"]
    run("migrate", "--fix")
    assert (tmp_path / "old/a.sh").read_text() == OLD


@pytest.mark.parametrize(
    ("files", "unused"),
    [
        ({"a.sh": "opt -dce in.ll # pipelint: ignore[legacy-flag]\n"}, []),
        ({"a.sh": "opt -dce in.ll # pipelint: ignore[legacy-flag, unknown-pass]\n"}, ["a.sh:1"]),
        ({"a.sh": "opt -passes=dce in.ll # pipelint: ignore[not-rewritten, unchecked]\n"}, []),
        ({"a.sh": "ls\n# pipelint: ignore\nls\n"}, ["a.sh:2"]),
        ({"a.ll": "; pipelint: ignore-file[legacy-flg]\n; RUN: opt -passes=dce %s\n"}, ["a.ll:1"]),
        ({"p.sh": "P=-dce # pipelint: ignore[legacy-flag]\n", "a.sh": ". ./p.sh\nopt $P in.ll\n"}, []),
    ],
)
def test_a_suppression_that_suppresses_nothing(found, tmp_path, files, unused):
    plant(tmp_path, files)
    assert found("--select", "default,unused-suppression") == [f"{at} unused-suppression" for at in unused]
    assert found() == []


def test_check_fixes_what_is_safe_and_reports_the_rest(run, tmp_path):
    plugin = "opt -load x.so -mine in.ll\n"
    plant(tmp_path, {"a.sh": f"{LEGACY}opt -passes='dce, licm' in.ll\n{plugin}"})
    assert "--fix mends 3, and --fix --unsafe 1 more." in run("check")[2]
    status, out, _ = run("check", "--fix", "--output-format", "concise")
    assert (status, out.count("\n"), out.startswith("a.sh:3:")) == (1, 1, True)
    assert (tmp_path / "a.sh").read_text().startswith(MIGRATED) and (tmp_path / "a.sh").read_text().endswith(
        plugin
    )
    assert run("check", "--fix", "--unsafe")[0] == 0


def test_check_fixes_only_the_rules_that_it_reports(run, tmp_path):
    plant(tmp_path, {"a.sh": LEGACY})
    assert run("check", "--fix", "--select", "syntax")[0] == 0
    assert (tmp_path / "a.sh").read_text() == LEGACY


@pytest.mark.parametrize(
    ("text", "words", "status"),
    [
        (LEGACY, ["--exit-zero"], 0),
        (WARNING, [], 0),
        (WARNING, ["--error-on-warning"], 1),
        (LEGACY, ["--exclude", "b.sh,*.sh"], 0),
        (LEGACY, ["--config", "ci/old.toml"], 0),
        (LEGACY, ["--config", "ci/none.toml"], 2),
        (LEGACY, ["--unsafe"], 2),
    ],
)
def test_exit_status(run, tmp_path, text, words, status):
    plant(tmp_path, {"a.sh": text, "ci/old.toml": "llvm = 11\n", "pipelint.toml": "llvm = 22\n"})
    assert run("check", *words)[0] == status


def test_migrate_as_json_and_as_counts(run, tmp_path, snapshot):
    plant(tmp_path, {"a.sh": f"{OLD}opt -load x.so -mine in.ll\n"})
    assert json.loads(run("migrate", "--output-format", "json")[1]) == snapshot
    assert run("migrate", "--statistics", "--unsafe") == snapshot


@pytest.mark.parametrize(
    ("style", "text"), [("short", "mem2reg,dce"), ("explicit", "'function(mem2reg,dce)'")]
)
def test_fmt_leaves_what_migrate_wrote_in_the_style_of_the_settings(run, tmp_path, style, text):
    files = {"a.sh": "opt -mem2reg -dce in.ll\nopt -passes=mem2reg,die in.ll\n"}
    plant(tmp_path, {"pipelint.toml": f'from = 11\nstyle = "{style}"\n', **files})
    run("migrate", "--fix", "--unsafe")
    assert (tmp_path / "a.sh").read_text().startswith(f"opt -passes={text} in.ll\n")
    plant(tmp_path, {"a.sh": (tmp_path / "a.sh").read_text().split("\n")[0]})
    assert run("fmt", "--check")[0] == 0


def test_from_is_a_setting(run, tmp_path):
    plant(tmp_path, {"pipelint.toml": "from = 8\n", "a.sh": "opt -passes=dce -sroa in.ll\n"})
    assert run("migrate")[1] == run("migrate", "--from", "8")[1] != run("migrate", "--from", "14")[1]


def test_fmt_writes_nothing_that_migrate_would_undo(run, tmp_path):
    plant(tmp_path, {"pipelint.toml": 'from = 8\nstyle = "short"\n', "a.sh": "opt -irce in.ll\n"})
    run("migrate", "--fix")
    assert "function(irce)" in (tmp_path / "a.sh").read_text()
    assert (run("fmt", "--check")[0], run("migrate")[0]) == (0, 0)
