"""What opt's own reading of its command line refuses, and plugins that are loaded the wrong way."""

import json
import shlex
from pathlib import Path

import pytest

from pipelint import judge
from pipelint.binaries.binary import Opt
from pipelint.llvm.catalog.library import Library
from pipelint.model import Command, Tool
from tests.commands import LIBRARY, check, found, migrated, release

VERDICTS = [
    (22, "-passes", "bad-option-value", "requires a value"),
    (8, "-dce -o", "bad-option-value", "requires a value"),
    (8, "-dce -enable-machine-outliner", None, ""),
    (22, "-passes= dce -", "extra-input", "Too many positional"),
    (13, "-dce - ./other.ll", "extra-input", "Too many positional"),
    (13, "-mem2reg=true", "bad-option-value", "does not allow a value"),
    (22, "-codegenprepare=", "bad-option-value", "does not allow a value"),
    (13, "-arm-restrict-it=1", "bad-option-value", "does not allow a value"),
    (13, "-S -S", "repeated-option", "may only occur"),
    (8, "-mtriple=x86_64 --mtriple=x86_64", "repeated-option", "may only occur"),
    (15, "-S -S", None, ""),
    (13, "-dce -dce -inline-threshold=1 -inline-threshold=2", None, ""),
    (11, "-debug-pass-manager=verbose", "bad-option-value", "invalid value for boolean"),
    (11, "-debug-pass-manager=true", None, ""),
    (13, "-debug-pass-manager=verbose", None, ""),
    (13, "-debug-pass-manager=true", "bad-option-value", "Cannot find option named"),
    (22, "-S=yes", "bad-option-value", "invalid value for boolean"),
    (22, "-S= -print-changed=", None, ""),
]


@pytest.mark.parametrize(("name", "flags", "rule", "says"), VERDICTS)
def test_the_finding(name, flags, rule, says):
    assert found(f"opt {flags}", name) == ([rule] if rule else [])


@pytest.mark.parametrize(("name", "flags", "rule", "says"), VERDICTS)
def test_the_real_tool_agrees(real, name, flags, rule, says):
    done = Opt(real("opt", name)).run("-disable-output", *shlex.split(flags))
    assert (bool(done.code), says in done.log) == (bool(rule), True)


@pytest.mark.parametrize(
    "line",
    [
        "opt -dce -S=$ -debug-pass-manager=$",
        "opt -dce in.ll -passes-ep-peephole $",
        "opt -dce $ value in.ll",
        "opt -dce -$ value in.ll",
        "opt -dce -debug-only dce in.ll",
        "opt -dce $.ll in.ll",
        "opt -dce [options] ... in.ll",
        "opt is a tool",
    ],
)
def test_what_is_not_known_is_no_error(line):
    assert [problem for problem in check(line, 13) if problem.severity == "error"] == []


def test_a_wrapper_may_take_and_add_words_of_its_own():
    wrapped = Command(Tool.OPT, ("run-opt", "in.ll", "out.ll", "-passes=dce", "-o"))
    assert judge.check(wrapped, (release(22),), LIBRARY) == ()


def test_a_catalog_without_these_facts_reports_none_of_them(tmp_path):
    document = json.loads(Path(__file__).with_name("format-1.json").read_text())
    document["options"]["S"], document["habits"]["repeated_passes"] = "flag", False
    (tmp_path / "fork.json").write_text(json.dumps(document, indent=4))
    assert found("opt -S=yes -S", 17, library=Library([tmp_path / "fork.json"])) == []


def test_a_pass_flag_with_a_value_is_not_made_a_pass():
    assert migrated("opt -sroa -mem2reg=false", 13, 22)[1] == "left"


@pytest.mark.parametrize(
    ("name", "flags", "rules"),
    [
        (22, "-load p.so -p=mine", ["unknown-pass"]),
        (8, "-load p.so -passes=mine", ["unknown-pass"]),
        (22, "-load p.so -passes=simplify-cfg", ["unknown-pass"]),
        (22, "-load p.so -passes=dce -my-switch", []),
        (22, "-load p.so $ -passes=mine in.ll", []),
        (22, "-load p.so -load-pass-plugin p.so -passes=mine", []),
        (22, "-load p.so -passes=polly-prepare", []),
        (22, "-load-pass-plugin p.so -mine", ["legacy-plugin"]),
        (22, "-load p.so -load-pass-plugin p.so -mine", ["legacy-plugin"]),
        (14, "-load-pass-plugin p.so -mine", ["legacy-plugin"]),
        (12, "-load-pass-plugin p.so -mine", ["legacy-plugin"]),
        (15, "-load-pass-plugin p.so -mine", []),
        (14, "-load p.so -load-pass-plugin p.so -mine", []),
        (22, "-load-pass-plugin p.so -O2 -my-switch", []),
        (22, "-load-pass-plugin p.so $ -my-switch in.ll", []),
        (14, "-load-pass-plugin p.so -passes=mine -my-limit=2", ["doubtful-plugin"]),
        (14, "-load-pass-plugin p.so -passes=mine -debug-only=mine", []),
        (15, "-load-pass-plugin p.so -passes=mine -my-limit=2", []),
        (16, "-load p.so -O3 -mine", ["doubtful-plugin"]),
        (12, "-load p.so -O3 -mine", []),
    ],
)
def test_a_plugin_loaded_one_way_and_named_the_other(name, flags, rules):
    assert found(f"opt {flags}", name) == rules


def test_the_projects_own_pass_may_be_built_in():
    library = Library(declared=["mine"])
    assert found("opt -load p.so -passes=mine", 22, library=library) == ["doubtful-plugin"]


@pytest.mark.parametrize(
    ("flags", "becomes", "how"),
    [
        ("-load p.so -passes=mine", "-load-pass-plugin p.so -passes=mine", "unsafe"),
        ("-load p.so -passes=instcombin", "-load p.so -passes=instcombin", "left"),
        ("-load-pass-plugin p.so -mine", "-load-pass-plugin p.so -passes=mine", "unsafe"),
        (
            "-load p.so -load-pass-plugin p.so -mine",
            "-load p.so -load-pass-plugin p.so -passes=mine",
            "unsafe",
        ),
    ],
)
def test_its_rewrite(flags, becomes, how):
    assert migrated(f"opt {flags}", None, 22) == (f"opt {becomes}", how)
