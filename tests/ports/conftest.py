import json
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pipelint.cli.app import app
from tests.planting import plant


@pytest.fixture
def run(tmp_path, monkeypatch):
    def invoke(files, *words):
        monkeypatch.chdir(plant(tmp_path, {".git/HEAD": "", **files}))
        return CliRunner().invoke(app(), list(map(str, words)), catch_exceptions=False)

    return invoke


@pytest.fixture
def check(run):
    return lambda files, *words: json.loads(run(files, "check", "--output-format", "json", *words).stdout)


@pytest.fixture
def built(real, tmp_path):
    """A function that runs the program on a module at a level, and gives the IR."""

    def build(name, text, release):
        config, program = real("llvm-config", release), tmp_path / f"main{len(list(tmp_path.iterdir()))}"
        (tmp_path / name).write_text(text)
        is_c = name.endswith(".c")
        flags = subprocess.check_output(
            [config, "--cflags" if is_c else "--cxxflags", "--ldflags", "--libs"], text=True
        ).split()
        strict = ["cc", "-Werror=implicit-function-declaration"] if is_c else ["c++"]
        driver = Path(__file__).with_name("driver.c")
        subprocess.run([*strict, driver, tmp_path / name, *flags, "-o", program], check=True)
        return lambda module, level=0: subprocess.check_output([program, str(level)], input=module).decode()

    return build
