import re
from itertools import pairwise

import pytest

from pipelint.binaries.binary import Opt, sample
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import NEWEST, RELEASES, shipped
from pipelint.llvm.catalog.release import split_name
from pipelint.llvm.migrate.successors import successor
from pipelint.llvm.resolve.resolver import resolve
from tests.commands import release


def names(catalog):
    parameters = {
        f"{name}<{key}>" for name, entry in catalog.passes.items() for key in entry.get("parameters", ())
    }
    return {
        "passes": {*catalog.passes, *catalog.adaptors},
        "analyses": {*catalog.analyses, *catalog.alias_analyses},
        "parameters": parameters,
        "flags": {*catalog.flags},
    }


@pytest.mark.parametrize(("old", "new"), list(pairwise(RELEASES)), ids=str)
def test_no_name_vanishes_without_an_entry(old, new):
    before, after = names(shipped(old)), names(shipped(new))

    def told(section, name):
        if section == "parameters" and name[: name.rindex("<")] not in after["passes"]:
            return True  # it went with its pass
        if section == "flags" and (successor(name, shipped(new)) or name in history().flag_passes):
            return True
        sections = ["flags", "passes", "analyses"] if section == "flags" else [section]
        events = [event for each in sections for event in history().events(each, name)]
        return any(event.release == new or (section == "flags" and event.release < new) for event in events)

    assert [(s, name) for s in before for name in sorted(before[s] - after[s]) if not told(s, name)] == []


@pytest.mark.parametrize("section", ["passes", "analyses", "parameters", "flags", "options"])
def test_each_successor_exists_in_its_release(section):
    for name in history().names(section):
        for event in history().events(section, name):
            catalog, becomes = shipped(event.release), event.becomes
            if not becomes:
                continue
            if section in ("passes", "parameters") or becomes.endswith(">"):
                key = split_name(becomes)[1] or ""
                assert (
                    not resolve(becomes, catalog).refused or key in catalog.find(becomes).signature.parameters
                )
            else:
                assert (
                    becomes
                    in {"analyses": catalog.analyses, "flags": catalog.flags, "options": catalog.options}[
                        section
                    ]
                )


def test_each_flag_with_a_named_successor_has_it_today():
    assert [flag for flag in history().flag_passes if not successor(flag, shipped(NEWEST))] == []


@pytest.mark.parametrize(("old", "new"), [("3.9", "13"), ("8", "13"), ("13", "17"), ("17", "22")])
def test_a_plain_rename_runs_the_same_class(real, old, new):
    def classes(name, text):
        words = ("-debug-pass-manager", "-disable-verify")
        log = Opt(real("opt", name)).pipeline(text, *words, triple="x86_64-linux", module=sample("loop")).log
        ran = re.findall(r"Running pass: (?:llvm::)?(\w+)", log)
        return [
            c.removesuffix("Pass") for c in ran if not re.search("Adaptor|PassManager|LCSSA|LoopSimplifyP", c)
        ]

    compared = 0
    for name in shipped(release(old)).passes:
        fate = history().fate("passes", name, release(old), release(new))
        if fate.events and fate.name and not fate.risk and not re.search("asan|crash", name):
            assert classes(old, name) == classes(new, fate.name), name
            compared += 1
    assert compared


def test_a_pass_that_comes_back_is_itself_again():
    assert history().fate("passes", "unreachableblockelim", release(10), release(20)).name is None
    assert (
        history().fate("passes", "unreachableblockelim", release(10), release(21)).name
        == "unreachableblockelim"
    )


def test_23_has_no_size_levels():
    assert not resolve("default<Oz>", shipped(release(22))).refused
    assert resolve("default<Oz>", shipped(release(23))).refused
    assert not resolve("default<O2>", shipped(release(23))).refused
    assert "Os" not in shipped(release(23)).options
