import os

import pytest

from pipelint.binaries.binary import Opt, sample


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("release", ["3.9", "22"])
def test_a_wrapper_script_works_as_opt(real, tmp_path, release):
    program = real("opt", release)
    opt = Opt(script(tmp_path / "wrapper", f'exec env opt-{release} "$@"'))
    assert (str(opt.release), opt.program) == (release, program)
    assert (opt.accepts("no-op-module"), opt.accepts("nonsense")) == (True, False)


@pytest.mark.parametrize("release", ["13", "22"])
def test_no_viewer_on_the_path_is_started(real, tmp_path, monkeypatch, release):
    for name in ("open", "xdg-open", "xdot", "dotty"):
        script(tmp_path / name, "echo a viewer ran >&2")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    log = Opt(real("opt", release)).pipeline("view-cfg", module=sample("loop")).log
    assert ("xdg-open" in log, "a viewer ran" in log) == (True, False)
