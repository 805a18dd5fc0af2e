"""`explain --expand` and `diff`."""

import json
from pathlib import Path

import pytest

from pipelint.dialect import storage

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "line",
    [
        "explain --expand --llvm 17 default<O0>,sroa",
        "explain --expand --llvm 13 default<O0>",
        "explain --expand --llvm 14 default<O0> --as list",
        "explain --expand --llvm 17 default<O0>,sroa --as text",
        "explain --expand --llvm 15 default<O0> --as text",
        "explain --expand --llvm 13 default<O2> --as text",
        "explain --expand builtin.module(cse,sparsifier) --as text",
        "explain default<O0>,loop-rotate --as text",
        "passes argpromotion",
        "diff default<O2> --from 14 --to 22",
        "diff default<O0> --from 13 --to 15",
        "diff sroa,gvn,dce,adce dce,sroa<preserve-cfg>,gvn,loop(indvars) --all",
        "diff function(simplify-cfg,loop(rotate)) --from 11",
        "diff builtin.func(cse,canonicalize{top-down}),convert-scf-to-std --from 14",
        "diff builtin.module(func.func(cse),func.func(sccp)) builtin.module(func.func(cse,sccp))",
        "diff builtin.module(func.func(cse,canonicalize)) builtin.module(canonicalize{top-down=0},cse)",
        "diff sroa",
        "diff dce,loop-reroll --from 17",
    ],
)
def test_what_a_user_sees(run, line, snapshot):
    code, out, err = run(*line.split())
    assert f"{err}{out}exit {code}" == snapshot


def test_an_expansion_as_json(run):
    whole = json.loads(run("explain", "--expand", "--as", "json", "--llvm", "17", "default<O1>")[1])
    assert whole["pipeline"][0]["name"] == "annotation2metadata"
    assert whole["assumes"]["target"] is None and "AMDGPU" in whole["assumes"]["targets_that_differ"]
    outer, index = next(p["path"] for p in whole["extension_points"] if p["flag"] == "-passes-ep-peephole")
    assert whole["pipeline"][outer]["children"][index - 1]["name"].startswith("instcombine")


def test_a_diff_as_json(run):
    code, out, _ = run("diff", "dce,sroa", "dce,sroa<preserve-cfg>", "--output-format", "json")
    whole, place = json.loads(out), {"path": ["function"], "after": "dce"}
    assert (code, whole["same"], whole["from"]) == (1, False, {"release": "22", "pipeline": "dce,sroa"})
    assert whole["changes"] == [
        {
            "kind": "parameters",
            "name": "sroa",
            "old": {"text": "sroa", **place},
            "new": {"text": "sroa<preserve-cfg>", **place},
            "parameters": [{"old": "modify-cfg", "new": None}, {"old": None, "new": "preserve-cfg"}],
            "note": None,
        }
    ]


def test_eight_releases_fit_a_screen_and_have_colour_on_a_terminal(run, on_terminal):
    words = ("diff", "default<O2>", "--from", "14", "--to", "22")
    lines = run(*words)[1].splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 80
    assert "\x1b[32m+ " in on_terminal(*words)


def test_a_pipeline_past_the_limit_is_refused(run):
    code, _, err = run("diff", ",".join(["default<O3>"] * 100), "dce")
    assert code == 2 and "at most 10,000" in err


@pytest.mark.parametrize(
    ("number", "lacks", "words"),
    [
        (17, "expansions", "explain --expand default<O2>"),
        (17, "expansions", "diff default<O2> default<O3>"),
        (13, "pass_classes", "diff default<O2> default<O3>"),
    ],
)
def test_an_earlier_catalog_says_what_it_lacks(run, tmp_path, number, lacks, words):
    document = {key: value for key, value in storage.shipped(f"llvm-{number}").items() if key != lacks}
    (tmp_path / "own.json").write_text(json.dumps(document))
    (tmp_path / "pipelint.toml").write_text('catalogs = ["own.json"]\n')
    code, out, err = run(*words.split())
    assert (code, out) == (2, "") and "pipelint catalog build" in err
    assert run("explain", "default<O2>")[0] == 0
