"""Every fixture, saved again as people and their editors save files, gives the same findings and fix."""

import re
from pathlib import Path

import pytest

from pipelint.findings.checking import check
from pipelint.findings.location import diagnose
from pipelint.findings.rewriting import migrate
from pipelint.model import apply_edits
from pipelint.project.files import decode

FIXTURES = Path(__file__).parents[2] / "fixtures"
FILES = sorted(path for path in FIXTURES.rglob("*") if path.is_file() and "__pycache__" not in path.parts)


def with_tabs(text, path):
    """Between a program and its flags, and for indentation where the language allows it."""
    text = re.sub(r"(?<=\bopt) (?=-)", "\t", text)
    if path.suffix in (".yml", ".yaml", ".md") or "make" in path.name.lower():
        return text
    return re.sub(r"(?m)^(?:    )+", lambda indent: "\t" * (len(indent[0]) // 4), text)


SAVES = {
    "crlf": lambda text, _: text.replace("\n", "\r\n"),
    "bom": lambda text, _: "\ufeff" + text,
    "tabs": with_tabs,
    # After a backslash or the end mark of a here-document, a space changes what the file means.
    "trailing spaces": lambda text, _: re.sub(r"(?m)^(?!\s*[A-Z_]+$)(.*[^\\\n])$", r"\1  ", text),
    "no final newline": lambda text, _: text.rstrip("\n"),
}


def outcome(source, path, text):
    scanned = source(text, str(path))
    diagnostics = diagnose(str(path), text, check(scanned))
    findings = [
        (d.region.start.line, d.finding.rule, d.finding.message, d.line[1].split()) for d in diagnostics
    ]
    return findings, apply_edits(text, migrate(scanned, unsafe=True).edits)


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(FIXTURES)))
def test_the_same_findings_and_the_same_fix(source, path, save):
    text = decode(path.read_bytes()).removeprefix("\ufeff").replace("\r\n", "\n")
    findings, fixed = outcome(source, path, text)
    findings_again, fixed_again = outcome(source, path, SAVES[save](text, path))
    expected = SAVES[save](fixed, path)
    is_longer = fixed.count("\n") > text.count("\n") or ',"\n' in fixed
    if save == "trailing spaces" and is_longer:  # a new line has none
        fixed_again, expected = (re.sub(r"(?m) +$", "", version) for version in (fixed_again, expected))
    assert (findings_again, fixed_again) == (findings, expected)
