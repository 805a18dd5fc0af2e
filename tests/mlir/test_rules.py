import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelint.judge.registry import problems as check
from pipelint.mlir.dialect import RULES
from pipelint.model import Release
from tests.mlir_commands import LIBRARY, command, noise, pipeline, rewritten

SEEN = [
    (22, "-p 'builtin.func(cse),canonicalize'"),
    (22, "-p 'module(cse)'"),
    (22, "-p 'any(builtin.func(cse),func.fucn(cse),cse(sccp),own.func(cse))'"),
    (22, "-p 'any(canonicalise,linalg-bufferize,cse sccp,func.func,unheard-of)'"),
    (22, "-p 'any(canonicalize{max-iteration=2 top-down,max-iterations=2 q},cse{q})'"),
    (22, "--canonicalize='region-simplify=false max-iterations top-down=1,x=2'"),
    (22, "--affine-loop-tile=tile-sizes=1,x"),
    (22, "-p 'builtin.module(affine-loop-tile,func.func(one-shot-bufferize))'"),
    (22, "--convert-scf-to-std --print-ir-after-all"),
    (22, "--cse -p 'any(sccp)'"),
    (14, "--pass-pipeline='any(cse) ,mem2reg,canonicalize{test-convergence}'"),
]


def test_what_a_user_reads(snapshot):
    lines = []
    for release, text in SEEN:
        before = command(text)
        lines.append(f"{release}: {text}")
        for problem in check(before, Release(release), LIBRARY):
            marked = before.words[problem.word][slice(*problem.span)]
            lines.append(f"  {problem.severity}[{problem.rule}] at `{marked}`")
            lines += [f"    {line}" for line in (problem.message, *problem.notes, problem.help)]
            if problem.rewrite:
                fixed = shlex.join(rewritten(before, problem.rewrite).words[1:])
                lines.append(f"    {'safe' if problem.rewrite.safe else 'unsafe'}: {fixed}")
    assert "\n".join(lines) == snapshot


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_examples(rule):
    def reported(text, release):
        words = text.removeprefix("mlir-opt in.mlir ")
        return {problem.rule for problem in check(command(words), Release.parse(release), LIBRARY)}

    for example in (each for each in rule.examples if each.suffix == "sh"):
        assert reported(example.bad, example.release) == {rule.name}
        assert reported(example.good, example.release) == set()


@given(noise, st.integers(12, 23))
def test_any_text_gives_problems_that_point_into_it_and_say_what_to_do(text, release):
    some = pipeline(text)
    for problem in check(some, Release(release), LIBRARY):
        assert 0 <= problem.span.start <= problem.span.end <= len(some.words[problem.word])
        assert problem.help
