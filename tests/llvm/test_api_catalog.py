"""The catalog of the legacy pass API, against the real calls of LLVM 14."""

import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from pipelint.binaries.binary import sample
from pipelint.llvm.catalog import api
from pipelint.llvm.migrate.calls import Added, converted
from pipelint.llvm.resolve.nodes import elements
from pipelint.model import Release
from pipelint.pipeline.printer import show
from tests.commands import LIBRARY

HERE = Path(__file__).parent
OLD, NEW = Release(14), Release(22)
MODULES = [file.read_text() for file in sorted((HERE / "modules").glob("*.ll"))]
MODULES += [sample(name).decode() for name in ("unoptimized", "memory")]
ARGUMENTS = {
    "LLVMAddInternalizePass": ("1",),
    "LLVMAddInternalizePassWithMustPreservePredicate": ("context", "predicate"),
    "LLVMAddScalarReplAggregatesPassWithThreshold": ("1",),
}
# The two that are left out describe the target.
CALLS = [
    Added(api.function(name), ARGUMENTS.get(name, ()))
    for name in api.names()
    if re.match(r"LLVMAdd(?!AnalysisPasses|TargetLibraryInfo)", name) and OLD in api.function(name).releases
]


def canonical(module):
    """Without comments, and with local values numbered in the order in which they appear."""
    numbers = {}
    text = re.sub(r"(?m)^([\w.]+):", r"%\1:", re.sub(r" *;.*", "", module or ""))
    return re.sub(r"%[\w.]+", lambda name: f"%{numbers.setdefault(name[0], len(numbers))}", text).split()


@pytest.fixture(scope="module")
def by_calls(real):
    """For each list of calls, what it makes of every module."""
    library = subprocess.check_output([real("llvm-config", 14), "--libfiles"], text=True).strip()

    def run(sequences):
        jobs = json.dumps([(module, calls) for calls in sequences for module in MODULES])
        words = [sys.executable, HERE / "c_api.py", library]
        done = subprocess.run(words, input=jobs, capture_output=True, text=True, check=True)
        results = iter(json.loads(done.stdout))
        return [[canonical(next(results)) for _ in MODULES] for _ in sequences]

    return run


@pytest.fixture(scope="module")
def by_pipeline(real):
    opt = real("opt", 14)

    @cache
    def run(text):
        words = [opt, "-S", f"-passes={text or 'verify'}"]
        return [
            canonical(subprocess.run(words, input=m, capture_output=True, text=True).stdout) for m in MODULES
        ]

    return lambda *calls: run(show(elements(converted(calls, OLD, LIBRARY).nodes)))


@pytest.fixture(scope="module")
def results(by_calls):
    names = [call.function.name for call in CALLS]
    return dict(zip(names, by_calls([[(call.function.name, call.arguments)] for call in CALLS]), strict=True))


def test_the_modules_give_work_to_every_transform(results, by_pipeline):
    assert {name for name, modules in results.items() if modules == by_pipeline()} == {
        "LLVMAddBasicAliasAnalysisPass",
        "LLVMAddScopedNoAliasAAPass",
        "LLVMAddTypeBasedAliasAnalysisPass",
        "LLVMAddSimplifyLibCallsPass",
        "LLVMAddVerifierPass",
        "LLVMAddInternalizePassWithMustPreservePredicate",  # the predicate keeps everything
    }


def test_exactly_the_calls_that_differ_are_unsafe(results, by_pipeline):
    def those(test):
        return {call.function.name for call in CALLS if test(call)}

    differing = those(lambda call: results[call.function.name] != by_pipeline(call))
    assert those(lambda call: converted([call], OLD, LIBRARY).risks) == differing
    assert those(lambda call: converted([call], NEW, LIBRARY).risks) == differing - {"LLVMAddInternalizePass"}


def test_every_safe_pipeline_runs_on_the_newest_release(real):
    nodes = converted([call for call in CALLS if not call.arguments], NEW, LIBRARY).nodes
    words = [real("opt", 22), "-disable-output", f"-passes={show(elements(nodes))}"]
    done = subprocess.run(words, input=sample("loop"), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_sequence_is_batched_as_the_manager_did(by_calls, by_pipeline):
    names = "PromoteMemoryToRegister GlobalOptimizer LoopRotate LICM IndVarSimplify GVN CFGSimplification"
    calls = [Added(api.function(f"LLVMAdd{name}Pass")) for name in names.split()]
    assert by_calls([[(call.function.name, ()) for call in calls]]) == [by_pipeline(*calls)]


# A factory, the types of its parameters as they are mangled, and all of its arguments.
FACTORIES = [
    ("createEarlyCSEPass", "b", "true"),
    ("createGVNPass", "b", "true"),
    ("createMergedLoadStoreMotionPass", "b", "true"),
    ("createSimpleLoopUnswitchLegacyPass", "b", "true"),
    ("createLoopUnrollPass", "ibbiiiiii", "3 false false -1 -1 0 0 -1 -1"),
    ("createSimpleLoopUnrollPass", "ibb", "2 false false"),
    ("createLoopVectorizePass", "bb", "true true"),
    ("createSingleLoopExtractorPass", "v", ""),
]


def test_arguments_become_the_parameters_that_do_the_same(by_calls, by_pipeline):
    symbols = [[(f"_ZN4llvm{len(name)}{name}E{types}", text.split())] for name, types, text in FACTORIES]
    for (name, _, text), modules in zip(FACTORIES, by_calls(symbols), strict=True):
        call = Added(api.function(name), tuple(text.split()))
        assert modules == by_pipeline(call), name
