import pytest
from lsprotocol import types

from tests.planting import plant

pytestmark = pytest.mark.asyncio(loop_scope="module")

# The file that defines the passes, the file that runs them, and the command in that one.
PROJECTS = {
    "shell": (
        ("lib/flags.sh", "P='{}'\n"),
        ("run.sh", ". lib/flags.sh\n{}\n"),
        'opt -passes="$P" a.ll',
    ),
    "make": (
        ("flags.mk", "P = {}\n"),
        ("Makefile", "include flags.mk\nall:\n\t{}\n"),
        "opt -passes=$(P) a.ll",
    ),
    "python": (
        ("flags.py", 'P = "{}"\n'),
        ("run.py", "import subprocess\nfrom flags import P\n{}\n"),
        'subprocess.run(["opt", "-passes=" + P, "a.ll"])',
    ),
}
RUN = ". ./flags.sh\nopt $FLAGS a.ll\n"
COMMAND = "opt $FLAGS a.ll"


@pytest.fixture(autouse=True)
def root(tmp_path):
    plant(tmp_path, {"pipelint.toml": ""})


@pytest.mark.parametrize("language", PROJECTS)
async def test_a_finding_is_shown_at_both_ends(edit, tmp_path, language):
    (defining, definition), (running, text), command = PROJECTS[language]
    plant(tmp_path, {defining: definition.format("dce,sro"), running: text.format(command)})
    user = await edit(running, text.format(command))
    await user.comes_to_show(("unknown-pass", command))
    [related] = user.diagnostics[0].related_information
    assert f"{defining}:1" in user.diagnostics[0].message
    assert await user.with_hints() == user.text

    home = await edit(defining, definition.format("dce,sro§"))
    await home.comes_to_show(("unknown-pass", "sro"))
    assert (related.location.uri, home.under(related.location.range)) == (home.uri, "sro")
    assert [entry.location.uri for entry in home.diagnostics[0].related_information] == [user.uri]
    assert (await home.completions())["sroa"] == definition.format("dce,sroa")

    await home.hold(definition.format("dce,sr§oa"))
    await user.comes_to_show()
    assert home.under((await home.hover()).range) == "sroa"
    assert await home.with_hints() == definition.format("[function(]dce,sroa[)]")
    for column in range(len(user.text.partition("\n")[0])):
        user.cursor = types.Position(0, column)
        assert await user.hover() is None

    await home.close()  # without saving
    await user.comes_to_show(("unknown-pass", command))


async def test_a_finding_in_a_helper_is_shown_at_each_call(edit, tmp_path):
    plant(tmp_path, {"lib.sh": 'tidy() { opt -passes=sro "$1"; }\n'})
    document = await edit("a.sh", ". ./lib.sh\ntidy a.ll\ntidy b.ll # pipelint: ignore\ntidy c.ll\n")
    await document.comes_to_show(("unknown-pass", "tidy a.ll"), ("unknown-pass", "tidy c.ll"))


async def test_a_file_that_comes_changes_and_goes_on_disk(edit, tmp_path):
    document = await edit("run.sh", RUN)
    assert document.found == []
    plant(tmp_path, {"flags.sh": "FLAGS=-passes=sro\n"})
    await document.comes_to_show(("unknown-pass", COMMAND))
    plant(tmp_path, {"flags.sh": "FLAGS=-mem2reg\n"})
    await document.comes_to_show(("legacy-flag", COMMAND))
    (tmp_path / "flags.sh").unlink()
    await document.comes_to_show()


async def test_an_included_file_that_git_ignores_is_watched_too(edit, tmp_path):
    plant(tmp_path, {".git/HEAD": "", ".gitignore": "flags.sh\n", "flags.sh": "FLAGS=-passes=sro\n"})
    document = await edit("run.sh", RUN)
    await document.comes_to_show(("unknown-pass", COMMAND))
    plant(tmp_path, {"flags.sh": "FLAGS=-passes=sroa\n"})
    await document.comes_to_show()


async def test_a_definition_is_checked_once_another_buffer_uses_it(edit):
    home, user = await edit("flags.sh", "FLAGS=-passes=sro\n"), await edit("run.sh", "\n")
    await user.hold(RUN)
    await home.comes_to_show(("unknown-pass", "sro"))
    await user.hold("\n")
    await home.comes_to_show()


async def test_a_saved_lit_configuration_reaches_its_tests(edit, client, tmp_path):
    text = 'config.substitutions.append(("%tidy", "{}"))\n'.format
    plant(tmp_path, {"lit.cfg.py": text("cat")})
    test, home = await edit("a.ll", "; RUN: %tidy -passes=sro %s\n"), await edit("lit.cfg.py", text("cat"))
    assert test.found == []
    await home.hold(text("opt -S"))
    plant(tmp_path, {"lit.cfg.py": home.text})
    client.text_document_did_save(types.DidSaveTextDocumentParams(home.id))
    await test.comes_to_show(("unknown-pass", "sro"))


@pytest.mark.parametrize("language", PROJECTS)
async def test_a_fix_at_the_command_edits_the_definition(edit, tmp_path, language):
    (defining, definition), (running, text), command = PROJECTS[language]
    plant(tmp_path, {defining: definition.format("dce,simplify-cfg"), running: text.format(command)})
    user = await edit(running, text.format(f"§{command}"))
    [(action, after)] = await user.actions()
    assert action.title.endswith(f" (in {defining})") and action.is_preferred and after == user.text
    home = await edit(defining, definition.format("dce,simplify-cfg"))
    assert home.edited(action.edit.changes[home.uri]) == definition.format("dce,simplifycfg")
    assert await user.actions(["source.fixAll"]) == []

    await home.hold("# Not saved.\n" + home.text)
    [(action, _)] = await user.actions()
    assert home.edited(action.edit.changes[home.uri]) == home.text.replace("simplify-cfg", "simplifycfg")


@pytest.mark.parametrize(
    "more",
    [
        {"other.sh": ". ./flags.sh\nopt $FLAGS -gvn b.ll\n"},
        {"other.sh": ". ./flags.sh\necho $FLAGS > flags.txt\n"},
        {"pipelint.toml": 'exclude = ["flags.sh"]\n'},
    ],
)
async def test_a_definition_that_must_stay_is_not_edited_from_a_command(edit, tmp_path, more):
    plant(tmp_path, {"flags.sh": "FLAGS='-mem2reg -dce'\n", "run.sh": RUN, **more})
    user = await edit("run.sh", RUN.replace("opt", "o§pt"))
    assert not [action for action, _ in await user.actions() if action.is_preferred]


async def test_a_fix_is_offered_at_the_definition(edit, tmp_path):
    plant(tmp_path, {"flags.sh": "FLAGS='-mem2reg -dce'\n", "run.sh": RUN})
    home = await edit("flags.sh", "FLAGS='-mem§2reg -dce'\n")
    assert [text for _, text in await home.actions()] == ["FLAGS='-passes=mem2reg,dce'\n"] * 2


@pytest.mark.parametrize("is_saved", [True, False])
@pytest.mark.parametrize("use", ["opt $FLAGS -gvn b.ll", 'echo "$FLAGS"'])
async def test_a_second_use_elsewhere_holds_a_fix_back(edit, tmp_path, is_saved, use):
    other = f". ./flags.sh\n{use}\n"
    plant(tmp_path, {"flags.sh": "FLAGS='-mem2reg -dce'\n", "run.sh": RUN, "other.sh": other * is_saved})
    home = await edit("flags.sh", "FLAGS='-mem§2reg -dce'\n")
    if not is_saved:
        await edit("other.sh", other)
    assert not [action for action, _ in await home.actions(["quickfix"]) if action.is_preferred]
    assert await home.actions(["source.fixAll"]) == []


async def test_the_port_of_a_plugin_also_edits_its_header(edit, tmp_path):
    header = "struct Tally : ModulePass {\n  static char ID;\n  bool runOnModule(Module &M) override;\n};\n"
    text = 'bool Tally::runOnModule(Module &M) { return false; }\nRegister§Pass<Tally> X("tally", "");\n'
    build = "add_library(Tally MODULE Tally.cpp)"
    plant(tmp_path, {"CMakeLists.txt": build, "Tally.h": header, "Tally.cpp": text.replace("§", "")})
    file = await edit("Tally.cpp", text)
    await file.comes_to_show(("unported-pass", "RegisterPass"))
    [(action, after)] = await file.actions(["quickfix"])
    assert action.title == "Rewrite for the new pass manager (may change the meaning)"
    assert "Tally::run(Module &M, " in after and "llvmGetPassPluginInfo" in after
    new = [each.new_text for each in action.edit.changes[(tmp_path / "Tally.h").as_uri()]]
    assert "llvm::PassInfoMixin<Tally>" in new


async def test_flags_that_no_edit_can_join_are_offered_a_converter(edit):
    file = await edit("a.sh", 'F="-mem2§reg"\nopt $F a.ll\nopt $F -dce a.ll\n')
    await file.comes_to_show(("legacy-flag", "-mem2reg"))
    [(action, after)] = await file.actions(["quickfix"])
    assert action.title.startswith("Convert the flags") and "join_legacy_passes opt $F -dce a.ll" in after
