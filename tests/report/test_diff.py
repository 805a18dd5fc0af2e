import subprocess

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from pipelint.model import Edit, Span, apply_edits
from pipelint.project.files import encode
from pipelint.report.diff import shown, unified

TOOLS = [["git", "apply"], ["patch", "-p1", "--binary", "--fuzz=0", "--batch"]]
PARTS = st.lists(st.sampled_from(["a", "b\n", "\n", "c\r\n", "\udcff", "\x0c", "d\ne\nf\ng\n"]), max_size=20)


def applied(tool, path, text, edits):
    path.write_bytes(encode(text))
    done = subprocess.run(tool, input=encode(unified(str(path), text, edits)), capture_output=True)
    assert done.returncode == 0, done
    assert b"offset" not in done.stdout
    return path.read_bytes()


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool[0])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(parts=PARTS, data=st.data())
def test_the_diff_makes_the_edits(tmp_path, monkeypatch, tool, parts, data):
    monkeypatch.chdir(tmp_path)
    text = "\ufeffopt" + "".join(parts)
    cuts = sorted(data.draw(st.lists(st.integers(1, len(text)), min_size=2, max_size=8)))
    texts = st.sampled_from(["X", "X\n", "\nX", ""])
    edits = [Edit(Span(*pair), data.draw(texts)) for pair in zip(cuts[::2], cuts[1::2], strict=False)]
    assume(apply_edits(text, edits) != text)
    assert applied(tool, tmp_path / "a.sh", text, edits) == encode(apply_edits(text, edits))


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool[0])
@pytest.mark.parametrize("name", ["two words.sh", "é.sh", 'quo"te.sh', "tab\t.sh", "line\n.sh", "\udcff.sh"])
def test_any_name_is_quoted_so_that_it_is_found(tmp_path, monkeypatch, tool, name):
    monkeypatch.chdir(tmp_path)
    assert applied(tool, tmp_path / name, "old\n", [Edit(Span(0, 3), "new")]) == b"new\n"


def test_a_line_beside_a_deleted_one_is_context():
    assert unified("a.sh", "a\nb\nc\n", [Edit(Span(2, 4), "")]).endswith("@@ -1,3 +1,2 @@\n a\n-b\n c\n")


def test_on_a_terminal_no_line_can_act():
    diff = unified("a.sh", "\x1b[2J\r\n::error::x\r\nold\r\n", [Edit(Span(18, 21), "new")])
    assert shown(diff, colour=False).split("\n")[3:] == [r" \x1b[2J", r" :\x3aerror::x", "-old", "+new", ""]


def test_a_line_between_two_deleted_ones_is_context():
    edits = [Edit(Span(0, 2), ""), Edit(Span(4, 6), "")]
    assert unified("f", "a\nb\nc\nd\n", edits).splitlines()[3:] == ["-a", " b", "-c", " d"]
