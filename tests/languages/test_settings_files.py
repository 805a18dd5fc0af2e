"""Pipelines that are kept as a setting, or as the default of an option."""

import pytest

from pipelint.findings.rewriting import migrate
from pipelint.model import apply_edits
from tests.scanning import source_of

ARGPARSE = """import argparse, subprocess
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("-p", "--passes", help="the (new) passes", default="sroa,simplify-cfg")
    args = parser.parse_args()
    subprocess.run(["opt", f"-passes={args.passes}", "a.ll"])
"""


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".cargo/config.toml", '[build]\nrustflags = ["-C", # why\n  "passes=sancov"]\n'),
        (".cargo/config", "\ufeffrustflags = '-Cpasses=sancov'\r\n"),
        ("Cargo.toml", '[profile.fuzz]\nrustflags = ["-Cpasses=sancov"]'),
        ("ci.yml", "env:\n  CARGO_TARGET_X_RUSTFLAGS: -C passes=sancov\n"),
        ("run.py", ARGPARSE),
        ("a.cmake", 'set(P simplify-cfg CACHE STRING "")\nexecute_process(COMMAND opt -passes=${P} a.ll)'),
    ],
)
def test_an_old_name_is_renamed(path, text):
    after = apply_edits(text, migrate(source_of(path, text)).edits)
    assert after == text.replace("sancov", "sancov-module").replace("simplify-cfg", "simplifycfg")


def test_a_comment_in_cargo_settings_is_no_site():
    assert source_of("Cargo.toml", '# rustflags = ["-Cpasses=sancov"]\n').sites == []


def test_a_default_that_is_also_printed_is_left():
    revision = migrate(source_of("run.py", f"{ARGPARSE}    open(args.passes + '.log')\n"))
    assert (revision.edits, revision.left) == ((), 1)
