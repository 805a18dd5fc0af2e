"""Probing a libLLVM. That of 22 is held to its own `opt`."""

from pathlib import Path

import pytest

from pipelint.binaries import library
from pipelint.binaries.binary import Opt, linked_libraries, sample
from pipelint.binaries.candidates import Candidates
from pipelint.dialect import storage
from pipelint.llvm.catalog.library import shipped
from pipelint.llvm.resolve.resolver import resolve
from pipelint.model import PipelintError, Release

PIPELINES = [
    *("mergereturn", "gvn<no-pre>", "gvn<no-scalar-pre>", "print-alias-sets", "print<alias-sets>"),
    *(
        "default<O2>",
        "default<Os>",
        "sroa,inline",
        "loop-mssa(licm)",
        "sroa<nothing>",
        "function(",
        "no-such",
    ),
]


@pytest.fixture(scope="module")
def twins(real):
    opt = Opt(real("opt", 22))
    shared = [path for path in linked_libraries(opt.path) if "libLLVM" in path]
    with library.hosted(shared[0] if shared else pytest.skip("opt-22 has no shared library")) as hosted:
        yield opt, hosted


@pytest.mark.parametrize("text", PIPELINES)
def test_a_library_answers_as_its_opt_does(twins, text):
    opt, hosted = twins
    assert (hosted.accepts(text), hosted.printed(text)) == (opt.accepts(text), opt.printed(text))


def test_a_pass_that_aborts_does_not_end_the_host(twins):
    assert "requires MemorySSA" in twins[1].pipeline("loop(licm)", module=sample("loop")).log
    assert twins[1].release == Release(22)


def test_the_catalog_of_a_library_is_that_of_its_opt(twins, monkeypatch):
    few = {"gvn", "licm", "inline"}
    monkeypatch.setattr(library, "gather", lambda *_, **__: Candidates({*few}, {"aa"}, {}, set(), set()))
    monkeypatch.setattr(library.passes, "built_targets", lambda flags: [])
    base = storage.shipped("llvm-22")
    built = library.build(twins[1], {Release(22): base})
    assert built["passes"].keys() == few
    assert built["passes"]["licm"] == base["passes"]["licm"]
    assert built["options"].items() <= base["options"].items()
    assert {"passes", "S", "O2"} <= built["options"].keys()
    assert (built["adaptors"], built["flags"]) == (base["adaptors"], base["flags"])
    assert set(built["borrowed"].values()) == {"22"}


def test_the_catalog_of_23_agrees_with_its_library(real):
    # The library has no program of its own, so it is found beside the folder of the others.
    found = sorted(Path(real("opt", 22)).parent.parent.glob("lib-23/lib/libLLVM.so.*"))
    with library.hosted(str(found[0]) if found else pytest.skip("lib-23 is not installed")) as hosted:
        for text in PIPELINES:
            assert hosted.accepts(text) != resolve(text, shipped(Release(23))).refused, text


def test_a_file_that_is_no_library_is_refused(tmp_path):
    (tmp_path / "libLLVM.so").write_text("text")
    with (
        pytest.raises(PipelintError, match="name a libLLVM"),
        library.hosted(str(tmp_path / "libLLVM.so")) as host,
    ):
        host.run("-version")
