import sys

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

from tests.lsp.conftest import Document, until
from tests.planting import plant


@pytest_lsp.fixture(config=ClientServerConfig(server_command=[sys.executable, "-m", "pipelint", "lsp"]))
async def asking(lsp_client: LanguageClient):
    params = types.InitializeParams(types.ClientCapabilities(), initialization_options={"tellsRelease": True})
    await lsp_client.initialize_session(params)
    yield
    await lsp_client.shutdown_session()


@pytest.mark.asyncio
async def test_a_client_that_asks_is_told_the_release_and_each_change_of_it(asking, tmp_path):
    told = []

    @asking.feature("pipelint/release")
    def tell(params):
        told.append((params.release, params.isDefault))

    plant(tmp_path, {"pipelint.toml": ""})
    await Document(asking, tmp_path / "a.sh").hold("opt -passes=sroa a.ll\n")
    assert [is_default for _, is_default in told] == [True]
    plant(tmp_path, {"pipelint.toml": 'llvm = "14..17"\n'})
    await until(lambda: told[-1] == ("14..17", False))
