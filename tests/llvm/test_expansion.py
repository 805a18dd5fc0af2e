import json
from pathlib import Path

import pytest

from pipelint.binaries import expansions
from pipelint.binaries.binary import Opt, each
from pipelint.dialect import storage
from pipelint.llvm import expansion
from pipelint.llvm.catalog.library import RELEASES, Library, shipped
from pipelint.llvm.migrate.canonical import explicit
from pipelint.llvm.resolve.nodes import leaves
from pipelint.llvm.resolve.resolver import resolve
from pipelint.model import PipelintError
from pipelint.project.source import of_pipeline
from pipelint.report.expanded import expanded
from pipelint.report.outline import outlines, paths
from tests.commands import release

FORMAT_1 = json.loads(Path(__file__).with_name("format-1.json").read_text())


def steps_of(alias, number):
    source = of_pipeline(alias, str(number))
    [outline] = outlines(source.sites[0].command, source.settings)
    return expanded(outline.steps, shipped(release(number)))


@pytest.mark.parametrize("number", range(14, 23))
def test_each_alias_is_written_as_opt_prints_it_and_is_taken_back(real, number):
    opt, catalog = Opt(real("opt", number)), shipped(release(number))

    def agrees(alias):
        text = explicit(expansion.written_out(resolve(alias, catalog).nodes, catalog), catalog)
        printed = opt.printed(alias)
        return text == printed if opt.accepts(printed) else text == alias

    assert len(catalog.expansions) >= 30
    assert [alias for alias, good in each(agrees, catalog.expansions).items() if not good] == []


@pytest.mark.parametrize("number", [14, 22])
def test_the_shipped_sections_are_what_the_prober_finds(real, number):
    stored = storage.shipped(f"llvm-{number}")
    assert expansions.sections(Opt(real("opt", number)), stored).items() <= stored.items()


@pytest.mark.parametrize(("number", "alias"), [(14, "default<O2>"), (17, "default<O0>"), (22, "lto<O3>")])
def test_an_extension_point_stands_where_opt_puts_its_passes(real, number, alias):
    opt, catalog = Opt(real("opt", number)), shipped(release(number))
    steps = [step for *_, step in paths(steps_of(alias, number)) if step.inner is None]
    for point, level in catalog.extension_points.items():
        marker = f"no-op-{level}"
        words = ("-print-pipeline-passes", "-disable-verify", f"-{point}={marker}")
        printed = opt.pipeline(alias, *words).out.decode().strip()
        ours = [marker if s.is_point else s.name for s in steps if not s.is_point or s.name == f"-{point}"]
        assert ours == [leaf.name for leaf in resolve(printed, catalog).passes]


@pytest.mark.parametrize("number", RELEASES)
def test_every_recorded_point_is_shown(number):
    catalog = shipped(number)
    for alias in {"default<O0>", "default<O3>", "thinlto<Os>", "lto<O1>"} & catalog.expansions.keys():
        shown = [step.name for *_, step in paths(steps_of(alias, number)) if step.is_point]
        assert shown == [f"-passes-ep-{point.name}" for point in expansion.points(alias, catalog)]


@pytest.mark.parametrize("number", [r for r in RELEASES if 5 <= r.major < 14])
def test_every_class_of_a_trace_has_its_pass(number):
    catalog = shipped(number)
    passes = leaves(expansion.traced(catalog.expansions["default<O3>"], catalog))
    assert [leaf.name for leaf in passes if leaf.entry is None] == []
    assert {"mem2reg", "licm", "loop-deletion"} <= {leaf.name for leaf in passes}


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("fatlto-pre-link<thinlto;O2;emit-summary>", "fatlto-pre-link<O2;emit-summary;thinlto>"),
        ("fatlto-pre-link<O1;O3;>", "fatlto-pre-link<O3>"),
    ],
)
def test_parameters_may_come_in_any_order(real, written, stored):
    catalog = shipped(release(22))
    assert expansion.recorded(written, catalog) == catalog.expansions[stored]
    assert Opt(real("opt", 22)).printed(written) == catalog.expansions[stored]


@pytest.mark.parametrize(
    ("name", "number", "levels"),
    [
        ("argpromotion", 22, ["O3"]),
        ("argpromotion", 8, ["O3"]),
        ("always-inline", 14, ["O0"]),
        ("loop-unroll", 17, ["O1", "O2", "O3", "Os", "Oz"]),
        ("dce", 22, None),  # though `adce` and `bdce` run
    ],
)
def test_the_levels_at_which_a_pass_runs(name, number, levels):
    assert expansion.levels_running(name, shipped(release(number))).get("default") == levels


def library_of(tmp_path, document):
    (tmp_path / "own.json").write_text(json.dumps(document))
    return Library([tmp_path / "own.json"])


def test_a_catalog_with_no_expansions_opens_and_says_so_when_asked(tmp_path):
    document = {key: value for key, value in FORMAT_1.items() if key != "expansions"}
    catalog = library_of(tmp_path, document).catalog(release(17))
    with pytest.raises(PipelintError, match=r"does not hold what `default<O0>` expands to.*catalog build"):
        expansion.required("default<O0>", catalog)


@pytest.mark.parametrize(
    "damage", [{"expansions": {"default<O0>": 1}}, {"extension_places": []}, {"expansion_targets": [1]}]
)
def test_damaged_expansions_are_refused(tmp_path, damage):
    with pytest.raises(PipelintError, match="damaged"):
        library_of(tmp_path, FORMAT_1 | damage)
