import pytest

from pipelint.findings.checking import check
from pipelint.findings.rewriting import migrate, reformat

BAD = "opt -passes=simplify-cfg in.ll"
CALL = 'LLVMRunPasses(M, "simplify-cfg", TM, Options);'


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", f"{BAD}  # MARK\n"),
        ("a.sh", f"\ufeff# MARK\r\n{BAD}\r\n"),
        ("a.sh", f"# MARK\n# pipelint: ignore[syntax]\n{BAD}"),
        ("a.sh", "# MARK\nopt -S \\\n  -passes=simplify-cfg in.ll\n"),
        ("a.sh", "opt -passes=simplify-cfg \\\n  in.ll # MARK: why\n"),
        ("a.sh", "P=simplify-cfg # MARK\ntrue\nopt -passes=$P in.ll\n"),
        ("a.ll", f"; MARK\n; RUN: {BAD}\n"),
        ("Makefile", f"all:\n\t# MARK\n\t{BAD}\n"),
        ("CMakeLists.txt", f"add_custom_target(a\n  # MARK\n  COMMAND {BAD})\n"),
        ("Dockerfile", f"FROM scratch\n# MARK\nRUN {BAD}\n"),
        ("a.yml", f"steps:\n  # MARK\n  - run: {BAD}\n"),
        ("a.md", f"<!-- MARK -->\n```sh\ntrue\n{BAD}\n```\n"),
        ("a.py", f"import os\nos.system('{BAD}')  # MARK\n"),
        ("a.py", "import subprocess\n# MARK\nsubprocess.run(\n    ['opt', '-passes=simplify-cfg']\n)\n"),
        ("a.c", f"void f() {{\n  /* MARK */\n  {CALL}\n}}\n"),
        (
            "a.rs",
            'use inkwell;\nfn f() {\n  // MARK\n  module.run_passes("simplify-cfg", &tm, options);\n}\n',
        ),
        (
            "a.go",
            'package a\nimport "go-llvm"\nfunc f() {\n\tmod.RunPasses("simplify-cfg", tm, po) // MARK\n}\n',
        ),
    ],
)
def test_a_comment_works_in_every_host(source, path, text):
    def outcome(comment):
        scanned = source(text.replace("MARK", comment), path)
        return len(check(scanned)), migrate(scanned).fixed

    assert outcome("a remark") == (1, 1)
    assert outcome("pipelint: ignore") == outcome("pipelint: ignore[syntax, unknown-pass]") == (0, 0)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"{BAD} # pipelint: ignore\n{BAD}\n", 1),
        (f"# pipelint: ignore\n{BAD}\n{BAD}\n", 1),
        (f"# pipelint: ignore\n\n{BAD}\n", 1),
        (f"{BAD}\n# pipelint: ignore\n", 1),
        (f"{BAD} # pipelint: ignore[syntax]\n", 1),
        (f"{BAD} # pipelint: ignore[syntax\n", 1),
        (f"{BAD} # pipelint: ignored\n", 1),
        (f"echo 'pipelint: ignore-file'\n{BAD}\n", 1),
        (f"{BAD}\n{BAD}\n# pipelint: ignore-file[syntax]\n", 2),
        (f"{BAD}\n{BAD}\n# pipelint: ignore-file[unknown-pass]\n", 0),
        (f"# pipelint: ignore-file\n\n{BAD}\n{BAD}\n", 0),
    ],
)
def test_a_comment_reaches_no_further_than_it_says(source, text, lines):
    assert len(check(source(text))) == migrate(source(text)).fixed == lines


def test_a_rule_that_the_settings_ignore_is_not_migrated_away(source):
    assert not migrate(source(BAD, ignore=frozenset({"unknown-pass"}))).edits


def test_a_command_that_is_spared_still_has_its_other_errors_reported(source):
    revision = migrate(source("opt -dce -passes=simplify-cfg in.ll # pipelint: ignore[unknown-pass]"))
    assert (revision.edits, revision.left) == ((), 1)


def test_what_only_migrate_says_can_be_silenced_too(source):
    text = "opt -load Greeter.so -greet in.ll # pipelint: ignore[unsafe-rewrite]"
    assert not any(migrate(source(text)))


def test_fmt_leaves_a_command_that_ignores_every_rule(source):
    assert reformat(source("opt -passes=sroa in.ll # pipelint: ignore[syntax]")).edits
    assert not reformat(source("opt -passes=sroa in.ll # pipelint: ignore")).edits
