"""What the hooks make of a commit. They are called as pre-commit calls them."""

import pytest

from tests.planting import git, plant

RUN = '. ./passes.sh\nopt -passes="$PRE,globaldce" in.ll\n'
PLUGIN = """
void add(PassBuilder &PB) {{
  PB.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &FPM, auto) {{
    return Name == "{}";
  }});
}}
"""
TABLE = 'def Tag : Pass<"{}", "ModuleOp"> {{}}\n'
IMPORTER = (
    'import subprocess\nfrom passes import PRE\nsubprocess.run(["opt", f"-passes={PRE},globaldce", "a.ll"])\n'
)
BREAKS = {
    "shell variable": (
        {"passes.sh": 'PRE="function(sroa)"\n', "user.sh": RUN},
        {"passes.sh": 'PRE="sroa"\n'},
    ),
    "word taken away": ({"passes.sh": 'PRE="function(sroa)"\n', "user.sh": RUN}, {"passes.sh": 'PRE=""\n'}),
    "python variable": (
        {"passes.py": 'PRE = "function(sroa)"\n', "user.py": IMPORTER},
        {"passes.py": 'PRE = "sroa"\n'},
    ),
    "make variable": (
        {
            "vars.mk": "PRE = module(dce)\n",
            "user.mk": "include vars.mk\na:\n\topt -passes='$(PRE),globaldce' a.ll\n",
        },
        {"vars.mk": "PRE = dce\n"},
    ),
    "registered name": (
        {"a.cpp": PLUGIN.format("count-ops"), "user.ll": "; RUN: opt -passes=count-ops %s\n"},
        {"a.cpp": PLUGIN.format("count-all")},
    ),
    "name in a plugin that is loaded": (
        {
            "a.cpp": PLUGIN.format("count-ops"),
            "user.sh": "opt -load-pass-plugin a.so -passes=count-ops a.ll\n",
        },
        {"a.cpp": PLUGIN.format("tally")},
    ),
    "name in TableGen": (
        {
            "P.td": TABLE.format("tag-ops"),
            "user.sh": "my-opt -pass-pipeline='builtin.module(tag-ops,cse)' a.mlir\n",
        },
        {"P.td": TABLE.format("tag-op")},
    ),
    "flag of MLIR's": (
        {"P.td": TABLE.format("tag-ops"), "user.mlir": "// RUN: my-opt --tag-ops --cse %s\n"},
        {"P.td": TABLE.format("mark-all")},
    ),
    "release": (
        {"pipelint.toml": "llvm = 19\n", "user.ll": "; RUN: opt -passes=lower-switch %s\n"},
        {"pipelint.toml": "llvm = 17\n"},
    ),
    "release in pyproject": (
        {"pyproject.toml": "[tool.pipelint]\nllvm = 19\n", "user.ll": "; RUN: opt -passes=lower-switch %s\n"},
        {"pyproject.toml": "[tool.pipelint]\nllvm = 17\n"},
    ),
}


@pytest.fixture
def hook(run):
    return lambda *words: run(*words, env={"PRE_COMMIT": "1"})


@pytest.fixture
def commit(tmp_path):
    def stage(before, after):
        plant(tmp_path, before)
        git(tmp_path, "init")
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", "Start")
        plant(tmp_path, after)
        git(tmp_path, "add", ".")
        return list(after)

    return stage


def paths(output):
    return [line.partition(":")[0] for line in output.splitlines()]


@pytest.mark.parametrize(("before", "after"), BREAKS.values(), ids=BREAKS)
def test_check_reports_what_an_edit_breaks_elsewhere_and_no_older_error(hook, commit, before, after):
    staged = commit(before | {"old.sh": "opt -passes=gv a.ll # count-ops tag-ops\n"}, after)
    status, out, _ = hook("check", "--output-format", "concise", *staged)
    assert status == 1 and [path.partition(".")[0] for path in paths(out)] == ["user"]


def test_check_sees_a_registration_that_is_deleted(hook, commit, tmp_path):
    staged = commit(BREAKS["registered name"][0], {"notes.txt": "The pass is gone.\n"})
    git(tmp_path, "rm", "a.cpp")
    assert paths(hook("check", "--output-format", "concise", *staged)[1]) == ["user.ll"]


def test_an_old_error_in_a_user_does_not_block_an_edit_of_its_variable(hook, commit):
    staged = commit({"passes.sh": 'PRE="sroa"\n', "user.sh": RUN}, {"passes.sh": 'PRE="dce"\n'})
    assert hook("check", *staged)[:2] == (0, "")


def test_a_pass_that_the_release_has_too_is_not_missed(hook, commit):
    before = {"a.cpp": PLUGIN.format("sroa"), "user.sh": "opt -load-pass-plugin a.so -passes=sroa a.ll\n"}
    assert hook("check", *commit(before, {"a.cpp": PLUGIN.format("tally")}))[:2] == (0, "")


def test_an_excluded_user_is_not_reported(hook, commit):
    before, after = BREAKS["shell variable"]
    assert hook("check", *commit(before | {"pipelint.toml": 'exclude = ["user.sh"]'}, after))[:2] == (0, "")


@pytest.fixture
def long_list(tmp_path):
    names = [f"data/a-file-with-a-long-name-{number}.txt" for number in range(100)]
    plant(tmp_path, dict.fromkeys(names, "x\n"))
    return names


@pytest.mark.parametrize("order", [1, -1])
def test_a_fix_spans_the_batches_of_one_run(hook, commit, long_list, tmp_path, order):
    files = {"a.sh": 'P="-mem2reg"\n', "z.sh": ". ./a.sh\nopt $P -dce a.ll\n"}
    commit(files, {})
    first, last = list(files)[::order]
    hook("migrate", "--fix", first, *long_list)
    assert {name: (tmp_path / name).read_text() for name in files} == files
    hook("migrate", "--fix", last)
    assert "-passes=" in (tmp_path / "a.sh").read_text() and " -dce" not in (tmp_path / "z.sh").read_text()


def test_an_error_of_two_batches_is_printed_once_in_each_run(hook, commit, long_list):
    commit({"a.sh": "P=-passes=sro\n", "z.sh": ". ./a.sh\nopt $P a.ll\n"}, {})
    check = "check", "--output-format", "concise"
    for _ in range(2):
        assert paths(hook(*check, "a.sh", *long_list)[1]) == ["a.sh"]
    assert hook(*check, "z.sh")[1] == ""
    assert paths(hook(*check, "z.sh")[1]) == ["a.sh"]


@pytest.mark.parametrize("words", [("migrate", "--fix"), ("fmt",), ("fmt", "--check")])
def test_a_hook_that_writes_leaves_errors_and_warnings_to_check(hook, tmp_path, words):
    text = "opt -passes=nothing a.ll\nopt $MORE -sroa b.ll\nmlir-opt -p 'a{' a.mlir\n"
    plant(tmp_path, {"a.sh": text})
    assert hook(*words, "a.sh") == (0, "", "")
    assert (tmp_path / "a.sh").read_text() == text


def test_a_hook_asks_for_a_review_of_what_it_made_under_unsafe(hook, tmp_path):
    plant(tmp_path, {"a.sh": "opt $MORE -sroa a.ll\n"})
    assert "review this rewrite" in hook("migrate", "--fix", "--unsafe", "a.sh")[2]


@pytest.mark.parametrize(
    ("style", "written"), [("explicit", "'function(sroa,dce)'"), ("short", "sroa,dce"), (None, "sroa,dce")]
)
def test_the_hooks_leave_what_a_fix_has_written(run, hook, tmp_path, style, written):
    plant(tmp_path, {"a.sh": "opt -sroa -dce a.ll\n", "pipelint.toml": f'style = "{style}"' if style else ""})
    assert f"write -passes={written}" in run("check")[1]
    run("check", "--fix")
    for words in [("migrate", "--fix"), ("check",), *([("fmt",)] if style else [])]:
        assert hook(*words, "a.sh") == (0, "", "")
    assert (tmp_path / "a.sh").read_text() == f"opt -passes={written} a.ll\n"


LAID_OUT = {
    "a.sh": 'mlir-opt -pass-pipeline="builtin.module(\n  func.func(cse, sccp),\n  symbol-dce\n)" a.mlir\n',
    "Makefile": 'a:\n\tmlir-opt a.mlir -pass-pipeline="builtin.module( \\\n\t\tcse, \\\n\t\tsymbol-dce)"\n',
    "a.mlir": "// RUN: mlir-opt %s -pass-pipeline='builtin.module( \\\n// RUN:   cse, symbol-dce)'\n",
    "a.py": 'pm = PassManager.parse(\n    "builtin.module("\n    "  cse, symbol-dce"\n    ")"\n)\n',
}


@pytest.mark.parametrize("name", LAID_OUT)
def test_fmt_keeps_a_pipeline_of_several_lines(run, tmp_path, name):
    one_line = "mlir-opt \\\n  -pass-pipeline='builtin.module(cse, symbol-dce)' \\\n  a.mlir\n"
    plant(tmp_path, {name: LAID_OUT[name], "line.sh": one_line})
    assert "2 whole" in run("sites")[2] and run("fmt")[0] == 0
    assert (tmp_path / name).read_text() == LAID_OUT[name]
    assert (tmp_path / "line.sh").read_text() == one_line.replace(", ", ",")


@pytest.mark.parametrize(
    ("name", "is_history"),
    [
        ("CHANGELOG.md", True),
        ("docs/ReleaseNotes.md", True),
        ("CHANGELOG-1.x.md", True),
        ("changelog.d/plugins.md", True),
        ("NEWS.md", True),
        ("docs/exchanges.md", False),
        ("README.md", False),
    ],
)
def test_the_examples_of_a_changelog_are_history(run, tmp_path, name, is_history):
    text = "```sh\nopt -mem2reg a.ll\n```\n"
    plant(tmp_path, {name: text})
    assert (run("check", name)[1] == "") == is_history
    run("migrate", "--fix")
    assert ((tmp_path / name).read_text() == text) == is_history


def test_migrate_takes_only_the_commands_with_a_selected_finding(run, tmp_path):
    plant(tmp_path, {"a.sh": "opt -sroa a.ll\nopt -passes=lowerswitch a.ll\nopt -passes=nothing a.ll\n"})
    assert run("migrate", "--fix", "--select", "legacy-flag")[0] == 0
    assert (tmp_path / "a.sh").read_text().splitlines()[:2] == [
        "opt -passes=sroa a.ll",
        "opt -passes=lowerswitch a.ll",
    ]
    assert "there is no rule `legacy`" in run("migrate", "--select", "legacy")[2]
