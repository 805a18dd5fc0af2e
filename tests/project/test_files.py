import os

import pytest

from pipelint.model import Edit, PipelintError, Span
from pipelint.project import files

OLD = b"\xef\xbb\xbfold \xff\r\nlast"
NEW = b"\xef\xbb\xbfnew \xff\r\nlast"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.sh").write_bytes(OLD)
    return tmp_path / "a.sh"


def write(path, root=None):
    files.write(str(path), files.decode(OLD), [Edit(Span(1, 4), "new")], str(root or path.parent))


def test_a_write_keeps_the_mode_and_every_other_byte(path):
    path.chmod(0o2750)
    write(path)
    assert (path.read_bytes(), path.stat().st_mode & 0o7777, os.listdir(path.parent)) == (
        NEW,
        0o2750,
        ["a.sh"],
    )


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_write_keeps_the_owner(path):
    os.chown(path, 1234, 5678)
    write(path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


def test_another_hard_link_keeps_the_old_text(path):
    os.link(path, path.with_name("backup"))
    write(path)
    assert (path.read_bytes(), path.with_name("backup").read_bytes()) == (NEW, OLD)


def test_a_link_stays_a_link(path):
    link = path.with_name("link.sh")
    link.symlink_to("a.sh")
    write(link)
    assert link.is_symlink()
    assert path.read_bytes() == NEW


def test_a_link_is_not_written_through_to_outside_the_project(path):
    (root := path.with_name("project")).mkdir()
    (root / "link.sh").symlink_to(path)
    with pytest.raises(PipelintError, match="outside the project"):
        write(root / "link.sh", root)
    assert path.read_bytes() == OLD


def test_a_read_only_file_is_refused(path):
    path.chmod(0o444)
    with pytest.raises(PipelintError, match="read-only"):
        write(path)
    assert path.read_bytes() == OLD


@pytest.mark.parametrize("theirs", [OLD + b"!", OLD[:-1], OLD.replace(b"last", b"lost")])
def test_a_file_that_changed_since_it_was_read_is_kept(path, theirs):
    path.write_bytes(theirs)
    with pytest.raises(PipelintError, match="has changed"):
        write(path)
    assert (path.read_bytes(), os.listdir(path.parent)) == (theirs, ["a.sh"])


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, SystemExit])
def test_an_interrupted_write_leaves_nothing_behind(path, monkeypatch, interruption):
    def interrupt(*_):
        raise interruption

    monkeypatch.setattr(os, "replace", interrupt)
    with pytest.raises(interruption):
        write(path)
    assert (path.read_bytes(), os.listdir(path.parent)) == (OLD, ["a.sh"])


def test_a_file_past_the_limit_is_refused_unread(path):
    path.write_bytes(b"text\n" * 2000)
    os.truncate(path, files.MAX_SIZE + 1)
    with pytest.raises(PipelintError, match="limit of 256 MiB"):
        files.read(str(path), bool)


@pytest.mark.parametrize("size", [8000, 2**16, 2**16 + 8000, 2**16 + 8001, 3 * 2**20])
def test_a_file_is_read_whole(path, size):
    path.write_bytes(b"x" * size)
    assert files.read(str(path), bool) == "x" * size
