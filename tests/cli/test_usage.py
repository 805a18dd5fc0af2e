"""Help and usage errors, which is where Typer and Click break when their versions do not suit each other."""

import pytest


@pytest.mark.parametrize(
    "command",
    ["check", "migrate", "fmt", "explain", "diff", "reduce", "passes", "rule", "lsp", "catalog build"],
)
def test_each_command_has_its_help(run, command):
    status, out, _ = run(*command.split(), "--help")
    assert (status, out.startswith(f"Usage: pipelint {command} ")) == (0, True)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("explain", "Missing argument"),
        ("catalog build", "Missing option"),
        ("check --nonsense", "No such option"),
        ("check --output-format nonsense", "Invalid value"),
    ],
)
def test_a_usage_error_is_told(run, words, says):
    status, _, err = run(*words.split())
    assert (status, says in err) == (2, True)
