from pathlib import Path

from pipelint.report import manual


def test_the_rules_page_is_current():
    page = Path(__file__).parents[2] / "docs/rules.md"
    assert page.read_text(encoding="utf-8") == manual.book(), "run: pipelint rule all > docs/rules.md"
