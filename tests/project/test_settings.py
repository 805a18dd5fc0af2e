import re

import pytest

from pipelint.judge import all_rules
from pipelint.llvm.catalog.library import Library
from pipelint.model import PipelintError, Release
from pipelint.project.projects import Projects
from pipelint.project.settings import Overrides, Settings, parse_releases, parse_rules
from tests.planting import plant


def releases(path, overrides=None):
    return [str(release) for release in Projects(overrides).of_file(path).settings.releases]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, ["22"]),
        ({"pipelint.toml": "llvm = 17"}, ["17"]),
        ({"pipelint.toml": "llvm = 3.9"}, ["3.9"]),
        ({"pipelint.toml": '\ufeffllvm = "14..16"\r\n'}, ["14", "15", "16"]),
        ({"pyproject.toml": "[tool.pipelint]\nllvm = 15"}, ["15"]),
        ({"pipelint.toml": "llvm = 17", "pyproject.toml": "[tool.pipelint]\nllvm = 15"}, ["17"]),
        ({"pipelint.toml": "llvm = 17", "sub/pipelint.toml": "llvm = 12"}, ["12"]),
        ({"pipelint.toml": "llvm = 17", "sub/pyproject.toml": "[tool.other]\nuses = 'pipelint'"}, ["17"]),
        ({"pipelint.toml": "llvm = 17", "sub/pyproject.toml": "someone else's mistake"}, ["17"]),
    ],
)
def test_the_nearest_settings_hold_from_wherever_the_file_is_checked(here, monkeypatch, files, expected):
    plant(here, files)
    assert releases("sub/a.sh") == expected
    monkeypatch.chdir(here.parent)
    assert releases("project/sub/a.sh") == expected


def test_the_command_line_wins(here):
    plant(here, {"pipelint.toml": 'llvm = 17\nignore = ["unknown-pass"]'})
    assert releases("a.sh", Overrides((Release(12),))) == ["12"]
    assert not Projects().of_file("a.sh").settings.reports("unknown-pass")
    selected = Projects(Overrides(select=frozenset({"unknown-pass"}))).of_file("a.sh").settings
    assert [name for name in all_rules() if selected.reports(name)] == ["unknown-pass"]


def test_a_rule_that_is_off_by_default_is_reported_only_on_request(here):
    settings = Projects().of_file("a.sh").settings
    assert {name for name in all_rules() if settings.reports(name)} == parse_rules(["default"])
    assert parse_rules(["default"]) == {name for name, rule in all_rules().items() if rule.default}
    assert parse_rules(["all"]) == set(all_rules())


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('exlude = ["a"]', "did you mean `exclude`?"),
        ('extra_passes = ["a"]', "did you mean `extra-passes`?"),
        ("colour = true", "the settings are llvm, from"),
        ('exclude = "build"', 'exclude = ["build"]'),
        ("select = [1]", "`select` must be a list of strings"),
        ('ignore = ["unknown-pas"]', "did you mean `unknown-pass`?"),
        ("llvm = [14, 15]", "`llvm` must be a release or a range"),
        ("llvm = true", "`llvm` must be a release or a range"),
        ('llvm = "22..14"', "write 14..22"),
        ('llvm = "newest"', "not a release"),
        ("[tool.pipelint]\nllvm = 17", "the keys go at the top level"),
        ("llvm = ", "not valid TOML"),
        ('catalogs = ["missing.json"]', "missing.json"),
    ],
)
def test_a_mistake_is_named_with_its_file(here, text, says):
    plant(here, {"pipelint.toml": text})
    with pytest.raises(PipelintError, match=f"pipelint.toml: .*{re.escape(says)}"):
        Projects().of_file("a.sh")


def test_a_range_holds_every_release_between_its_ends():
    assert [str(release) for release in parse_releases("3.8..5")] == ["3.8", "3.9", "4", "5"]


def test_what_only_migrate_reports_is_a_rule_too():
    names = {"not-rewritten", "unsafe-rewrite", "changed-behaviour", "duplicate-run-line"}
    assert parse_rules(names) == names


def test_the_rules_that_are_reported_unasked_are_the_default_ones():
    rules = all_rules()
    reported = {name for name in rules if Settings(Library()).reports(name)}
    assert reported == {name for name, rule in rules.items() if rule.default}
