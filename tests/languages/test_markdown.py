import pytest

from pipelint.model import Unwritable
from tests.languages.trial import fixed
from tests.scanning import commands, contexts


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("opt -a and `opt -b`\n\n```sh\nopt -dce\n```", ["opt -dce"]),
        ("~~~\r\nopt -dce\r\n~~~\r\n", ["opt -dce"]),
        ("```console\n$ opt \\\n> -dce\nopt -a isn't typed\nme@box:~/x$ opt -S\n```", ["opt -dce", "opt -S"]),
        ("```bash\n$ opt -dce \\\n    > out\nopt -a\n```", ["opt -dce"]),
        ("> 1. a\n>\n>    ```bash\n>    opt \\\n>      -dce\n>    ```", ["opt -dce"]),
        ("- a\n\n\t```bash\n\topt -dce\n\t```", ["opt -dce"]),
        (
            "```sh\nopt [options] -passes=<name> <input file> -o <out>\nopt ...\n```",
            ["opt ? -passes=? ? -o ?", "opt ?"],
        ),
        ("```sh\nopt -passes='default<O2>,pass1,my-pass' <a >b\n```", ["opt -passes=default<O2>,?,?"]),
        ("```text\nopt -dce\n```\n```python\nopt -dce\n```\n```diff\n$ opt -dce\n```", []),
        ("````md\n```sh\nopt -dce\n```\n````", []),
    ],
)
def test_finds(text, found):
    assert commands("a.md", text) == found


def test_a_block_that_names_its_release_is_guarded():
    assert contexts("a.md", "```sh\n# up to LLVM 12\nopt -a\n```\n```sh\nopt -b\n```", "guarded") == [
        True,
        False,
    ]


def test_a_deleted_line_takes_its_quote_mark_along():
    text = "> ```sh\n> opt -mem2reg \\\n>   -dce \\\n>   <input>\n> ```\n"
    assert fixed("a.md", text) == "> ```sh\n> opt -passes=mem2reg,dce \\\n>   <input>\n> ```\n"


def test_a_variable_that_another_block_uses_is_left():
    with pytest.raises(Unwritable, match="also used"):
        fixed("a.md", "```sh\nF=-dce\nopt $F\n```\n```sh\nls $F\n```")
