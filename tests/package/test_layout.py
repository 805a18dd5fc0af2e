import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

from pipelint.languages import LANGUAGES

ROOT = Path(__file__).parents[2]


def test_every_package_is_listed_for_the_wheel():
    """setuptools cannot find packages by itself while `grammars/` is mapped into `pipelint`."""
    listed = set(
        re.findall(r'^    "(pipelint[\w.]*)",$', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)
    )
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("pipelint/**/__init__.py")}
    assert found | {"pipelint.grammars"} <= listed


def test_links_in_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    link_of = re.compile(r"(?<!\[)\]\((?!http|#)([^)#\s]+)")  # `[](` starts a lambda of C++
    links = [(page, link) for page in pages for link in link_of.findall(page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_layers_of_the_manual_are_those_of_the_tree():
    rows = re.findall(r"(?m)^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text())
    described = re.findall(r"`(\w+)`", " ".join(rows))
    contract = re.findall(r'"(\w+)"', (ROOT / "pyproject.toml").read_text().partition("layers = [")[2])
    parts = {path.stem for path in (ROOT / "pipelint").iterdir() if not path.name.startswith(("_", "py."))}
    assert described == contract[::-1] and set(described) == parts


def modules(*parts):
    return {
        path: ast.parse(path.read_text())
        for part in parts
        for path in (ROOT / "pipelint" / part).rglob("*.py")
    }


def test_the_parts_above_the_languages_name_none():
    named = [
        (path.name, node.value)
        for path, tree in modules("flow", "index", "sites", "project").items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and node.value in LANGUAGES
    ]
    assert set(named) == {("launchers.py", "cmake")}  # the program, which can start another


def test_no_modules_import_each_other():
    graph = {}
    for path, tree in modules("text", "index", "flow", "languages", "sites", "fixes", "project").items():
        imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
        graph[".".join(path.relative_to(ROOT).with_suffix("").parts)] = {
            name
            for node in imports
            for alias in node.names
            for name in (node.module, f"{node.module}.{alias.name}")
        }
    assert "pipelint.flow.evaluator" in TopologicalSorter(graph).static_order()
