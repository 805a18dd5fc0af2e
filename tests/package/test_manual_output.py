"""Every `console` block of the manual is run, a page at a time, and shows what is printed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if BLOCK.search(page.read_text())
]


def replayed(page, folder):
    """The page with the output that its commands give now. The tutorial works in a copy of its project."""
    if page.stem == "tutorial":
        shutil.copytree(ROOT / "fixtures/tour", folder, dirs_exist_ok=True)
    else:
        shutil.copytree(ROOT / "fixtures", folder / "fixtures")
    env = {name: value for name, value in os.environ.items() if name not in ("FORCE_COLOR", "PRE_COMMIT")}
    prelude = 'pipelint() { "$0" -m pipelint "$@"; }; '

    def run(line):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "cwd": folder, "env": env}
        return (
            f"$ {line}\n"
            + subprocess.run(["sh", "-c", prelude + line, sys.executable], **options).stdout.decode()
        )

    return BLOCK.sub(lambda block: "".join(map(run, re.findall(r"(?m)^\$ (.*)", block[0]))), page.read_text())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_output_is_real(page, tmp_path, real):
    if page.stem in ("tutorial", "comparing"):
        real("opt", 13), real("opt", 22), real("llvm-config", 22)
    assert page.read_text() == replayed(page, tmp_path)
