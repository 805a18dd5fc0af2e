import json

import pytest

from pipelint.binaries import driver, occurrences, options, passes
from pipelint.binaries.binary import Opt
from pipelint.binaries.catalog import build
from pipelint.dialect import storage
from pipelint.llvm.catalog.library import RELEASES
from pipelint.model import PipelintError


def test_the_shipped_catalog_is_what_the_prober_builds(real):
    built = build(Opt(real("opt", "3.9")), [storage.shipped(f"llvm-{release}") for release in RELEASES])
    assert json.loads(storage.dumps(built)) == storage.shipped("llvm-3.9")


@pytest.mark.parametrize("release", [13, 22])
def test_the_quick_parts_of_newer_catalogs_too(real, release):
    opt, stored = Opt(real("opt", release)), storage.shipped(f"llvm-{release}")
    listed = options.read_help(opt)
    assert listed.flags.keys() == stored["flags"].keys()
    assert driver.habits(opt, stored["flags"]) == stored["habits"]
    assert driver.extension_points(opt, listed.options) == stored["extension_points"]
    assert occurrences.optional_values(opt, stored["options"], listed.text) == stored["optional_values"]
    if not stored["habits"]["repeated_passes"]:
        assert occurrences.repeatable_options(opt, stored["options"]) == stored["repeatable_options"]
    for name in ("print", "licm", "guard-widening", "inline"):
        assert passes.placement(opt, name).items() <= stored["passes"][name].items()


@pytest.mark.parametrize(
    ("program", "says"), [("no-such-program", "not a program"), ("true", "names no LLVM version")]
)
def test_what_is_not_opt_is_refused(program, says):
    with pytest.raises(PipelintError, match=says):
        build(Opt(program), [])
