from pipelint.binaries.binary import Opt
from pipelint.binaries.candidates import gather


def test_names_come_from_a_plugins_strings_and_from_other_catalogs(tmp_path):
    plugin = tmp_path / "plugin.so"
    plugin.write_bytes(b"\xfeCountPass\0count-blocks\0require<ops>\0not a name\0_ZN4llvm\0")
    other = {
        "passes": {"old": {"parameters": {"mode": ["a"]}}},
        "analyses": {},
        "alias_analyses": {},
        "options": {},
    }
    found = gather(Opt("true", [str(plugin)]), ["flag"], [other])
    assert {"CountPass", "count-blocks", "old", "flag"} <= found.passes
    assert not {"not a name", "_ZN4llvm", "require<ops>"} & found.passes
    assert "ops" in found.analyses
    assert found.parameters["old"] == {"mode", "mode=a"}
