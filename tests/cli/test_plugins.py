"""Real plugins, from their source to a catalog and a verified migration."""

import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from pipelint.binaries.image import data_of
from pipelint.dialect import storage

TESTS = Path(__file__).parents[1]
GREET, TAG = TESTS / "judge" / "greet.cpp", TESTS / "binaries" / "tag.cpp"


@pytest.fixture(scope="module")
def plugin(real, tmp_path_factory):
    @cache
    def build(source, release, *more):
        compiler = shutil.which("c++") or pytest.skip("c++ is not on PATH")
        config = real("llvm-config", release)
        headers = Path(subprocess.check_output([config, "--includedir"], text=True).strip())
        if source == TAG and not (headers / "mlir").is_dir():
            pytest.skip(f"MLIR's headers are not in {headers}")
        flags = subprocess.check_output([config, "--cxxflags"], text=True).split()
        built = tmp_path_factory.mktemp("plugin") / f"{source.stem}.so"
        subprocess.run([compiler, "-shared", "-fPIC", *flags, *more, source, "-o", built], check=True)
        return str(built)

    return build


def added(path, shipped):
    """What a catalog has beyond the shipped one, which it must hold whole."""
    built, base = json.loads(path.read_text()), storage.shipped(shipped)
    sections = [key for key in base if built[key] != base[key]]
    assert all(base[key].items() <= built[key].items() for key in sections)
    return {
        key: {name: built[key][name] for name in built[key].keys() - base[key].keys()} for key in sections
    }


def test_the_catalog_of_a_plugin_for_opt(run, real, plugin, tmp_path):
    words = "--opt", real("opt", 22), "--load-pass-plugin", plugin(GREET, 22, "-g"), "--output", "own.json"
    assert run("catalog", "build", *words)[0] == 0
    assert added(tmp_path / "own.json", "llvm-22") == {
        "passes": {"greet": {"levels": ["module", "function"]}},
        "flags": {"greet": {"manager": "none"}},
        "options": {"greet-loudly": "flag"},
    }
    (tmp_path / "pipelint.toml").write_text('catalogs = ["own.json"]\n')
    assert run("check", "-p", "function(greet)")[0] == 0
    assert run("check", "-p", "loop(greet)")[0] == 1


def test_names_in_debug_information_are_not_tried(plugin):
    built = Path(plugin(GREET, 22, "-g"))
    assert b"\0size_type\0" in built.read_bytes()
    assert b"\0size_type\0" not in data_of(built) and b"\0greet-loudly\0" in data_of(built)


def test_a_command_that_loads_a_plugin_is_verified_with_the_named_ones(run, real, plugin, tmp_path):
    script = "opt -load-pass-plugin=theirs.so -passes='greet,function(lowerswitch)' a.ll\n"
    (tmp_path / "a.sh").write_text(script)
    words = "migrate", "--verify", "--fix", "--from-opt", real("opt", 14), "--to-opt", real("opt", 22)
    code, _, err = run(*words)
    assert code == 1 and "none is loaded unless --to-plugin names it" in err
    code, _, err = run(*words, "--from-plugin", plugin(GREET, 14), "--to-plugin", plugin(GREET, 22, "-g"))
    assert code == 0 and "verify: a.sh:" in err
    assert (tmp_path / "a.sh").read_text() == script.replace("lowerswitch", "lower-switch")


def test_the_catalog_of_a_plugin_for_mlir_opt(run, real, plugin, tmp_path):
    words = "--opt", real("mlir-opt", 22), "--load-pass-plugin", plugin(TAG, 22), "--output", "own.json"
    assert run("catalog", "build", *words)[0] == 0
    entry = {"options": {"loudly": "bool", "sizes": "int"}, "on": "func.func", "lists": ["sizes"]}
    assert added(tmp_path / "own.json", "mlir-22") == {"passes": {"tag-functions": entry}}


@pytest.mark.parametrize(
    ("passes", "rule"),
    [
        ("func.func(tag-functions{loudly sizes=1,2})", None),
        ("tag-functions", "mlir-wrong-anchor"),
        ("func.func(tag-functions{quietly})", "mlir-unknown-option"),
        ("func.func(tag-functions{sizes=big})", "mlir-option-value"),
        ("func.func(tag-fucntions)", "mlir-unknown-pass"),
    ],
)
def test_the_source_alone_gives_the_verdict_of_the_built_plugin(run, real, plugin, tmp_path, passes, rule):
    words = [f"--load-pass-plugin={plugin(TAG, 22)}", f"--pass-pipeline=builtin.module({passes})"]
    done = subprocess.run([real("mlir-opt", 22), *words], input=b"", capture_output=True)
    assert bool(done.returncode) == bool(rule)
    shutil.copy(TAG, tmp_path)
    (tmp_path / "pipelint.toml").touch()
    (tmp_path / "a.sh").write_text(f"mlir-opt {words[0]} '{words[1]}' a.mlir\n")
    findings = json.loads(run("check", "--output-format", "json", "a.sh")[1])
    assert [finding["rule"] for finding in findings] == [rule] * bool(rule)
