"""The examples in each rule's own text are its first tests."""

import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from pipelint.binaries.binary import execute, sample
from pipelint.findings import checking, rewriting
from pipelint.judge import all_rules
from pipelint.project.settings import Settings, parse_rules
from pipelint.project.source import scan
from tests.commands import LIBRARY, release

EXAMPLES = [(rule, example) for rule in all_rules().values() for example in rule.examples]
COMMANDS = [
    (rule, example)
    for rule, example in EXAMPLES
    if example.bad.startswith(("opt ", "mlir-opt "))
    and rule.name not in ("unchecked", "unquoted-pipeline", "unused-suppression")
]
NEED_NO_SITE = ("lost-name", "unported-pass", "analysis-managers", "clang-option")
FLAG_REFUSED = "`opt -passname` syntax for the new pass manager is not supported"
REFUSALS = {
    "opt -load ./Greet.so -greet in.ll": FLAG_REFUSED,
    "opt -load ./Greet.so -O2 -greet in.ll": FLAG_REFUSED,
    "opt -load ./Greet.so -passes=greet in.ll": "unknown pass name 'greet'",
    "opt -load-pass-plugin ./Greet.so -greet in.ll": FLAG_REFUSED,
    "opt -load-pass-plugin ./Greet.so -passes=greet -greet-loudly in.ll": "argument '-greet-loudly'",
    "opt -load-pass-plugin ./Greet.so -passes=simplify-cfg,greet in.ll": "unknown pass name 'simplify-cfg'",
}


def each(pairs):
    return pytest.mark.parametrize(("rule", "example"), pairs, ids=[rule.name for rule, _ in pairs])


def reported(text, example, rule):
    settings = Settings(
        LIBRARY, (release(example.release),), None if rule.default else parse_rules(["default", rule.name])
    )
    source = scan(f"example.{example.suffix}", text + "\n", settings)
    assert source.sites or source.sequences or rule.name in NEED_NO_SITE
    if example.source:
        return [finding.rule for finding in rewriting.migrate(source, release(example.source)).findings]
    return [finding.rule for finding in checking.check(source)]


def run(real, line, name):
    tool, *words = ["-" if word in ("in.ll", "in.mlir") else word for word in shlex.split(line)]
    return execute(real(tool, name), [*["-S"] * (tool == "opt"), *words], sample("loop") * (tool == "opt"))


@pytest.fixture(scope="module")
def plugin(real, tmp_path_factory):
    @cache
    def build(name):
        compiler = shutil.which("c++") or pytest.skip("c++ is not on PATH")
        flags = subprocess.check_output([real("llvm-config", name), "--cxxflags"], text=True).split()
        built, source = tmp_path_factory.mktemp("plugin") / "Greet.so", Path(__file__).with_name("greet.cpp")
        subprocess.run([compiler, "-shared", "-fPIC", *flags, source, "-o", built], check=True)
        return str(built)

    return build


def test_every_rule_has_an_example():
    assert [name for name, rule in all_rules().items() if not rule.examples] == []


@each(EXAMPLES)
def test_the_bad_one_is_reported_and_the_good_one_is_not(rule, example):
    assert rule.name in reported(example.bad, example, rule)
    assert reported(example.good, example, rule) == []


@each([(rule, example) for rule, example in COMMANDS if ".so" not in example.bad])
def test_the_real_tool_bears_them_out(real, rule, example):
    def fails(line, name):
        done = run(real, line, name)
        return bool(done.code) or b"Could not parse" in done.err

    assert not fails(example.good, example.release)
    refused = not example.source and (rule.severity == "error" or rule.name == "may-abort")
    assert fails(example.bad, example.source or example.release) == refused


@each([(rule, example) for rule, example in COMMANDS if ".so" in example.bad])
def test_a_real_plugin_bears_them_out(real, plugin, rule, example):
    bad, good = (
        run(real, line.replace("./Greet.so", plugin(example.release)), example.release)
        for line in (example.bad, example.good)
    )
    assert (good.code, b"Greetings" in good.err) == (0, True)
    assert bad.code == 1
    assert REFUSALS[example.bad] in bad.log
