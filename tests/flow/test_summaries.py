"""A call that is put off gives what it would have given at once."""

import random

import pytest

from pipelint.flow import functions, summaries
from pipelint.model import Replace, Unwritable
from tests.scanning import commands, reach, written

FILE = "CMakeLists.txt"
RUN = "execute_process(COMMAND opt ${A} ${B} ${C})\n"


def statement(rng, callable_, inside):
    name, other, flag = rng.choice("ABC"), rng.choice("ABC"), f"-f{rng.randrange(30)}"
    forms = [
        f"set({name} {flag})",
        f"list(APPEND {name} {flag})",
        f"set({name} ${{{other}}} {flag})",
        f"if(SWITCH{rng.randrange(2)})\nset({name} {flag})\nendif()",
        *(f"f{n}({name} {other} {flag})" for n in range(callable_)),
        *(f"f{n}({name} {other} ${{{other}}})" for n in range(callable_)),
    ]
    if inside:
        forms += [
            f"set({name} ${{{other}}} ${{ARGN}} PARENT_SCOPE)",
            f"set(${{out}} ${{{other}}} {flag} PARENT_SCOPE)",
            "set(${out} ${${source}} ${ARGN} PARENT_SCOPE)",
            f'set({name} {flag} CACHE INTERNAL "")',
            f"if(SWITCH{rng.randrange(2)})\nreturn()\nendif()",
            *(f"f{n}(${{out}} ${{source}} {flag})" for n in range(callable_)),
        ] * 2
    return rng.choice(forms) + "\n"


def listfile(seed):
    rng, text = random.Random(seed), "set(A -a)\nset(B -b)\nset(C -c)\n"
    for n in range(3):
        kind = rng.choice(["function", "function", "function", "macro"])
        body = "".join(statement(rng, n, inside=True) for _ in range(3))
        text += f"{kind}(f{n} out source)\n{body}end{kind}()\n"
    return text + "".join(statement(rng, 3, inside=False) for _ in range(4)) + RUN


@pytest.mark.parametrize("seed", range(60))
def test_the_commands_are_those_of_calls_that_run_at_once(seed, monkeypatch):
    later = set(commands(FILE, listfile(seed)))
    monkeypatch.setattr(summaries, "put_off", lambda *_: False)
    assert later == set(commands(FILE, listfile(seed))) != set()


def test_a_call_whose_result_no_command_needs_never_runs(monkeypatch):
    entered, run = [], functions.run_body
    monkeypatch.setattr(
        functions, "run_body", lambda e, c, s: entered.append(c.function.name) or run(e, c, s)
    )
    text = "".join(f"function({f} out)\nset(${{out}} -dce PARENT_SCOPE)\nendfunction()\n" for f in "fg")
    assert commands(FILE, f"{text}f(UNUSED)\ng(A)\nexecute_process(COMMAND opt ${{A}})") == ["opt -dce"]
    assert entered == ["g"]


@pytest.mark.parametrize(
    ("read", "call"),
    [
        ("CMD_A", "run()"),
        ("${name}", "run(CMD_A)"),
        ("${name}", "set(N CMD_A)\nrun(${N})"),
        ("CMD_${name}", "run(A)"),
    ],
)
def test_a_function_that_reads_a_tool_runs(read, call):
    text = f"function(run name)\nexecute_process(COMMAND ${{{read}}} -dce)\nendfunction()\n"
    assert commands(FILE, f"{text}set(CMD_A opt)\n{call}") == ["opt -dce"]


def test_a_variable_that_thousands_of_calls_set_is_still_known():
    text = "function(f out)\nset(${out} -dce PARENT_SCOPE)\nendfunction()\n" + "f(A)\n" * 2000
    assert commands(FILE, f"{text}execute_process(COMMAND opt ${{A}})") == ["opt -dce"]


def test_a_long_chain_of_calls_is_followed():
    text = (
        "function(f out)\nset(${out} ${${out}} -dce PARENT_SCOPE)\nendfunction()\nset(A)\n" + "f(A)\n" * 300
    )
    assert commands(FILE, f"{text}execute_process(COMMAND opt ${{A}})") == ["opt" + " -dce" * 300]


def test_a_release_test_inside_a_function_is_worked_out():
    text = (
        "function(detect out)\nset(${out} OFF PARENT_SCOPE)\nif(LLVM_VERSION_MAJOR LESS 15)\n"
        "set(${out} ON PARENT_SCOPE)\nendif()\nendfunction()\ndetect(OLD)\n"
        "if(OLD)\nexecute_process(COMMAND opt -dce)\nendif()"
    )
    assert reach(FILE, text) == [[8, 13]]


@pytest.mark.parametrize(
    "call", ["save(${A})", "set(SAVED ${A})\nsave()", "save(opt)\nset(SAVED ${A})\nsave()"]
)
def test_a_use_in_a_call_that_was_put_off_keeps_a_fix_back(call):
    text = (
        'function(save)\nfile(WRITE x "${SAVED}" ${ARGN})\nendfunction()\nset(A die)\n'
        "execute_process(COMMAND opt -passes=${A})\n"
    )
    change = [Replace(1, ("-passes=dce",))]
    assert "set(A dce)" in written(FILE, text, change)
    with pytest.raises(Unwritable):
        written(FILE, text + call, change)
