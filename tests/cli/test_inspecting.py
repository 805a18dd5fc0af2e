import json

import pytest

from pipelint.dialect import storage


@pytest.mark.parametrize(
    "line",
    [
        "explain --llvm 17 default<O0>,loop-rotate",
        "explain --llvm 13 default<O0>",
        "explain --llvm 3.9 globaldce,sroa,dce",
        "explain function(dce,sroa,dce),globaldce --as list",
        "explain --llvm 14 cse,builtin.func(canonicalize{top-down=true},cse)",
        "explain builtin.module(cse,func.func(cse),func.func(cse)) --as list",
        "passes rotate --llvm 17",
        "passes tbaa",
        "passes devirt",
        "passes --mlir convert-scf-to-std",
    ],
)
def test_what_a_user_sees(run, line, snapshot):
    code, out, _ = run(*line.split())
    assert (code, out) == (0, snapshot)


def test_explain_as_json(run):
    whole = json.loads(run("explain", "--as", "json", "--llvm", "17", "licm")[1])
    [function] = whole["pipeline"]
    [loop] = function["children"]
    assert (whole["release"], function["level"], loop["uses"]) == ("17", "module", ["memoryssa"])
    plain = {"inferred": None, "uses": [], "children": None, "expansion": None, "sampled": False}
    assert loop["children"] == [{"name": "licm", "level": "loop", **plain}]


@pytest.mark.parametrize("pipeline", ["indvars,licm", "function(", "builtin.module(cs)"])
def test_a_refused_pipeline_gets_the_findings_of_check(run, tmp_path, pipeline):
    expected = run("check", "-p", pipeline)[:2]
    (tmp_path / "pipelint.toml").write_text('select = ["may-abort"]\n')
    assert run("explain", pipeline)[:2] == expected
    assert expected[0] == 1


@pytest.mark.parametrize(("word", "hint"), [("instcombnie", "`instcombine`"), ("symbol-dce", "--mlir")])
def test_a_word_that_no_name_holds(run, word, hint):
    code, out, err = run("passes", word)
    assert (code, out) == (1, "") and hint in err


def test_passes_lists_those_of_the_release(run):
    names = {line.split()[0] for line in run("passes", "--llvm", "10")[1].splitlines()}
    assert "simplify-cfg" in names and "coro-cond" not in names


def test_catalog_build_refuses_before_it_probes(run, real):
    opt = real("opt", 17)
    for words, reason in [
        (["--opt", "no-such-opt"], "not a program"),
        (["--opt", opt, "--output", "no/folder.json"], "cannot write"),
        (["--opt", opt, "--load-pass-plugin", "none.so"], "no such plugin"),
    ]:
        code, out, err = run("catalog", "build", *words)
        assert (code, out) == (2, "") and reason in err and "probing" not in err


@pytest.mark.parametrize(("tool", "release", "shipped"), [("opt", "3.9", "llvm"), ("mlir-opt", "14", "mlir")])
def test_a_built_catalog_is_one_that_the_settings_take(run, real, tmp_path, tool, release, shipped):
    code, out, err = run("catalog", "build", "--opt", real(tool, release), "--output", "own.json")
    assert (code, out) == (0, "") and "probing" in err
    built = json.loads((tmp_path / "own.json").read_text())
    assert built["passes"].keys() == storage.shipped(f"{shipped}-{release}")["passes"].keys()
    (tmp_path / "pipelint.toml").write_text('catalogs = ["own.json"]\n')
    assert run("passes", "dce")[0] == 0
