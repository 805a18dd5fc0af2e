"""A search of the project is bounded, and holds up nothing."""

import sys

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

from pipelint.project import walk
from tests.lsp.conftest import Document
from tests.planting import plant

# A server in which a walk lasts as long as its folder has a file named `gate`.
GATED = """
import os, time
from pipelint.project import walk
quick = walk.walk
def slow(top, *rest):
    while os.path.exists(os.path.join(top, "gate")):
        time.sleep(0.01)
    return quick(top, *rest)
walk.walk = slow
from pipelint.cli.lsp import lsp
lsp()
"""
PLUGIN = """
void add(PassBuilder &PB) {
  PB.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &FPM, ArrayRef<Element>) {
    if (Name == "my-own-pass") { FPM.addPass(Own()); return true; }
    return false;
  });
}
"""


@pytest_lsp.fixture(config=ClientServerConfig(server_command=[sys.executable, "-c", GATED]))
async def gated(lsp_client: LanguageClient, tmp_path):
    params = types.InitializeParams(types.ClientCapabilities(), root_uri=tmp_path.as_uri())
    await lsp_client.initialize_session(params)
    yield
    await lsp_client.shutdown_session()  # even in the middle of a search


@pytest.mark.asyncio
async def test_what_is_known_comes_first_and_the_rest_after_the_search(gated, tmp_path):
    plant(tmp_path, {"gate": "", "lib/flags.sh": "P=gv\n", "plugin.cpp": PLUGIN})
    text = '. "$TOP/lib/flags.sh"\nopt -passes=$P a.ll\nopt -passes=my-own-pass a.ll\nopt -passes={} a.ll\n'
    document = Document(gated, tmp_path / "scripts" / "a.sh")
    assert ("unknown-pass", "sro") in await document.hold(text.format("sro"))
    assert ("unknown-pass", "dc") in await document.hold(text.format("dc§"))
    assert "dce" in await document.completions()
    (tmp_path / "gate").unlink()
    await document.comes_to_show(("unknown-pass", "opt -passes=$P a.ll"), ("unknown-pass", "dc"))


@pytest.mark.asyncio
async def test_the_server_ends_during_a_search(gated, tmp_path):
    plant(tmp_path, {"gate": ""})
    assert await Document(gated, tmp_path / "a.sh").hold("opt -passes=sro a.ll") == [("unknown-pass", "sro")]


def test_the_home_folder_and_the_root_are_not_searched(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(walk, "walk", pytest.fail)
    assert walk.listing(str(tmp_path)) == walk.listing("/") == ([], False)


def test_a_search_of_any_other_folder_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(walk, "MOST_LISTED", 10)
    plant(tmp_path, {f"{number}/a.sh": "" for number in range(30)})
    paths, is_whole = walk.listing(str(tmp_path))
    assert 0 < len(paths) <= 10 and not is_whole
