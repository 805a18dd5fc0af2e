import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "editors.md"

SESSION = """
local function found() return vim.diagnostic.get(0) end
local function await(count)
  assert(vim.wait(60000, function() return #found() == count end, 20), "no answer")
end
vim.cmd.edit("a.ll")
await(1)
local first = found()[1]
local line = vim.api.nvim_get_current_line()
vim.api.nvim_win_set_cursor(0, { 1, first.col })
local client = vim.lsp.get_clients({ name = "pipelint" })[1]
local at = vim.lsp.util.make_position_params(0, client.offset_encoding)
local hover = client:request_sync("textDocument/hover", at, 60000, 0).result.contents.value
local function mends(action) return not action.title:find("^Ignore") end
vim.lsp.buf.code_action({ context = { only = { "quickfix" } }, filter = mends, apply = true })
await(0)
vim.cmd.write()
io.write(vim.json.encode({ first.code, line:sub(first.col + 1, first.end_col), hover }))
"""


def test_the_manuals_snippet_in_a_real_neovim(tmp_path):
    nvim = shutil.which("nvim") or pytest.skip("nvim is not on PATH")
    version = re.search(r"v(\d+)\.(\d+)", subprocess.check_output([nvim, "--version"], text=True))
    if (int(version[1]), int(version[2])) < (0, 11):
        pytest.skip("the snippet is for Neovim 0.11 or later")
    (tmp_path / "init.lua").write_text(
        re.search(r"```lua\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    )
    (tmp_path / "session.lua").write_text(SESSION)
    (tmp_path / "pipelint.toml").write_text("llvm = 17\n")
    test = tmp_path / "a.ll"
    test.write_text("; RUN: echo 😀 && opt -passes=rotate %s\n", "utf-8")
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        [nvim, "--headless", "-u", "init.lua", "-l", "session.lua"],
        cwd=tmp_path,
        env={**os.environ, **homes, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    rule, marked, hover = json.loads(done.stdout)
    assert (rule, marked) == ("unknown-pass", "rotate")
    assert "`rotate` became `loop-rotate` in LLVM 12" in hover
    assert test.read_text("utf-8") == "; RUN: echo 😀 && opt -passes=loop-rotate %s\n"
