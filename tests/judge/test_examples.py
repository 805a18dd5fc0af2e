"""The examples in each rule's own text are its first tests."""

import shlex

import pytest

from pipelint.binaries.binary import execute, sample
from pipelint.judge import all_rules
from tests.commands import found

EXAMPLES = [(rule, example) for rule in all_rules().values() for example in rule.examples]
every_example = pytest.mark.parametrize(
    ("rule", "example"), EXAMPLES, ids=[rule.name for rule, _ in EXAMPLES]
)


@every_example
def test_the_bad_one_is_reported_and_the_good_one_is_not(rule, example):
    assert rule.name in found(example.bad, example.release)
    assert found(example.good, example.release) == []


@every_example
def test_the_real_tool_bears_them_out(real, rule, example):
    def fails(line):
        tool, *words = ["-" if word in ("in.ll", "in.mlir") else word for word in shlex.split(line)]
        module = sample("loop") if tool == "opt" else b""
        done = execute(real(tool, example.release), [*words, *["-S"] * (tool == "opt")], module)
        return bool(done.code) or b"Could not parse" in done.err

    if ".so" in example.bad:
        assert fails(example.bad)  # with no such plugin, there is no more to ask
        return
    assert not fails(example.good)
    assert fails(example.bad) == (rule.severity == "error" or rule.name == "may-abort")
