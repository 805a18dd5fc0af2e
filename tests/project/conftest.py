import pytest

from pipelint.llvm.catalog.library import Library
from pipelint.project.settings import Settings, parse_releases
from pipelint.project.source import scan


@pytest.fixture(scope="session")
def source():
    library = Library()

    def make(text, path="build.sh", llvm="22", **settings):
        return scan(path, text, Settings(library, parse_releases(llvm), **settings))

    return make


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty current folder, for a user with no git configuration."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_DIR"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"
