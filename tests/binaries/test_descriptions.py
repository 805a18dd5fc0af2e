from probes.descriptions import probe

from pipelint.binaries.binary import Opt
from pipelint.report.descriptions import described


def test_what_ships_is_what_the_newest_binaries_say(real):
    found = probe([Opt(real("opt", 22))], [Opt(real("mlir-opt", 22))])
    for section, entries in found.items():
        assert len(entries) > 100
        assert entries.items() <= described(section).items()
