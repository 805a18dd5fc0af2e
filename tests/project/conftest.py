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
