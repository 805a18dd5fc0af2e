import subprocess

import pytest

from tests.planting import LEGACY, MIGRATED, plant

EXPLICIT = "opt -passes='function(mem2reg)' in.ll\n"


def test_migrate_prints_a_diff_that_git_applies(run, tmp_path):
    plant(tmp_path, {"d/a.sh": LEGACY, "b.sh": LEGACY.replace("\n", "\r\n")})
    status, diff, err = run("migrate", str(tmp_path))
    assert (status, err) == (
        1,
        "2 commands to fix with --fix in 2 files, 0 need --unsafe, 0 left for a person.\n"
        "Judged 2 sites: 2 whole, 0 in part, 0 not at all.\n",
    )
    assert (tmp_path / "d/a.sh").read_text() == LEGACY
    subprocess.run(["git", "apply"], input=diff.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "b.sh").read_bytes() == MIGRATED.replace("\n", "\r\n").encode()
    assert run("migrate") == (0, "", "")


def test_migrate_counts_what_is_fixed_unsafe_and_left(run, tmp_path, snapshot):
    others = "opt -load Greeter.so -greet in.ll\nopt -passes=no-such-thing in.ll\n"
    plant(tmp_path, {"a.sh": LEGACY + others})
    assert run("migrate", "--fix") == (1, "", snapshot)
    assert (tmp_path / "a.sh").read_text() == MIGRATED + others


def test_migrate_exits_0_once_all_is_fixed(run, tmp_path):
    plant(tmp_path, {"a.sh": LEGACY})
    assert run("migrate", "--fix", "--from", "13", "--to", "17")[0] == 0


def test_fmt_writes_in_place_unless_told_not_to(run, tmp_path):
    plant(tmp_path, {"a.sh": MIGRATED})
    assert run("fmt", "--check")[:2] == (1, "Would reformat: a.sh\n")
    assert run("fmt", "--diff")[:2] == (1, f"--- a/a.sh\n+++ b/a.sh\n@@ -1,1 +1,1 @@\n-{MIGRATED}+{EXPLICIT}")
    assert run("fmt") == (0, "", "1 file reformatted.\n")
    assert (tmp_path / "a.sh").read_text() == EXPLICIT
    assert run("fmt", "--check") == (0, "", "")


@pytest.mark.parametrize(
    ("words", "status", "printed"),
    [
        ("fmt -p sroa,dce", 0, "function(sroa,dce)"),
        ("fmt -p function(sroa) --style short", 0, "sroa"),
        ("fmt -p sroa,no-such-thing", 1, "sroa,no-such-thing"),
        ("fmt -p globaldce", 0, "globaldce"),
        ("migrate -p sroa,simplify-cfg", 0, "sroa,simplifycfg"),
        ("migrate -p sroa", 0, "sroa"),
        ("migrate -p no-such-thing", 1, "no-such-thing"),
    ],
)
def test_the_resulting_pipeline_is_printed(run, words, status, printed):
    assert run(*words.split())[:2] == (status, printed + "\n")


def test_standard_input_comes_back_whole(run):
    rest = "# caf\udce9\r\n\ttrue"
    assert run("migrate", "--fix", "-", stdin=LEGACY + rest)[:2] == (0, MIGRATED + rest)
    assert run("fmt", "-", stdin=rest)[:2] == (0, rest)
    broken = "import os\nos.system('opt -passes=sroa'\n"
    assert run("fmt", "--stdin-filename", "a.py", stdin=broken)[:2] == (2, broken)
