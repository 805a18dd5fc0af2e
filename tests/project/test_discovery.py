import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipelint.model import PipelintError
from pipelint.project import walk
from pipelint.project.discovery import Discovery
from pipelint.project.projects import Projects
from tests.planting import git, plant


def found(*paths):
    entries = Discovery(paths or ["."], Projects()).entries
    return sorted(entry.path for entry in entries if entry.path.endswith(".sh"))


def scripts(*names):
    return dict.fromkeys(names, "")


def test_a_folder_is_walked_as_git_lists_it(here):
    git(here, "init")
    ignores = {
        ".gitignore": "\ufeffbuild/\r\n/top.sh\r\n*.gen.sh\r\n!keep.gen.sh\r\nbroken\\\r\ndeep/**/x.sh",
        "a/.gitignore": "!own.gen.sh\nlocal.sh\n!build/\n",
        "only/.gitignore": "*\n!*/\n!kept*.sh\n",
        ".git/info/exclude": "mine.sh\n",
        "../home/.config/git/ignore": "everywhere.sh\n",
    }
    names = [
        "top.sh",
        "x.gen.sh",
        "keep.gen.sh",
        "own.gen.sh",
        "local.sh",
        "mine.sh",
        "everywhere.sh",
        "x.sh",
    ]
    folders = ["", "a/", "a/b/", "build/", "a/build/", "deep/er/", "only/in/", ".github/", "my dir/"]
    plant(here, ignores | scripts(*(folder + name for folder in folders for name in [*names, "kept.sh"])))
    listed = git(here, "ls-files", "-z", "--others", "--exclude-standard", "*.sh").stdout.split("\0")[:-1]
    assert found() == sorted(listed)
    assert found("a/b") == sorted(name for name in listed if name.startswith("a/b/"))


LINES = st.builds(
    "{}{}{}{}".format,
    st.sampled_from(["", "!"]),
    st.sampled_from(["", "/", "**/", "a/", "a/**/", "*/"]),
    st.sampled_from(["a", "b", "*", "**", "*.sh", "x.sh", "[ab]"]),
    st.sampled_from(["", "/"]),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(lists=st.tuples(*[st.lists(LINES, max_size=3).map("\n".join)] * 3))
def test_any_patterns_mean_what_they_mean_to_git(here, lists):
    git(here, "init")
    plant(here, dict(zip([".git/info/exclude", ".gitignore", "a/.gitignore"], lists, strict=True)))
    plant(here, scripts("x.sh", "a/x.sh", "a/a/y.sh", "a/b/x.sh", "a/b/a/x.sh", "b/y.sh", "b/a/x.sh"))
    assert found() == sorted(git(here, "ls-files", "--others", "--exclude-standard", "*.sh").stdout.split())


def test_the_global_list_is_the_one_that_git_is_told_of(here):
    git(here, "init")
    plant(here, scripts("a.sh", "b.sh") | {"../home/list": "a.sh\n"})
    git(here, "config", "core.excludesFile", "~/list")
    assert found() == ["b.sh"]


def test_ignore_files_stop_at_the_root_of_a_repository(here):
    plant(here, scripts("inner/a.sh", "a.sh") | {".gitignore": "a.sh\n"})
    git(here / "inner", "init")
    assert found() == found("inner") == ["inner/a.sh"]


def test_what_is_named_is_read_though_git_ignores_it(here):
    git(here, "init")
    plant(here, scripts("build/a.sh", "build/sub/b.sh") | {".gitignore": "build/\n"})
    assert found() == []
    assert found("build") == ["build/a.sh", "build/sub/b.sh"]
    assert found("build/a.sh") == ["build/a.sh"]


def test_other_peoples_code_is_skipped(here):
    plant(here, scripts(".git/a.sh", "node_modules/a.sh", "env/pyvenv.cfg", "env/a.sh", ".github/a.sh"))
    assert found() == [".github/a.sh"]


def test_links_are_not_followed(here):
    plant(here, scripts("a.sh", "../outside/b.sh"))
    (here / "file.sh").symlink_to("../outside/b.sh")
    (here / "folder").symlink_to("../outside")
    (here / "loop").symlink_to(".")
    assert found() == ["a.sh"]


def test_a_file_reached_twice_is_read_once(here):
    plant(here, scripts("d/a.sh"))
    (here / "link.sh").symlink_to("d/a.sh")
    assert found(".", "d", "./d/a.sh", "link.sh", str(here)) == ["d/a.sh"]


def test_a_folder_is_listed_anew_except_within_one_run(here):
    plant(here, scripts("d/a.sh"))
    with walk.remembering():
        assert found() == ["d/a.sh"]
        plant(here, scripts("d/b.sh"))
        assert walk.listing(str(here)).paths == [str(here / "d/a.sh")]
    assert found() == ["d/a.sh", "d/b.sh"]


def test_a_missing_path_is_refused(here):
    with pytest.raises(PipelintError, match="nowhere: no such file"):
        found("nowhere")


@pytest.mark.parametrize(
    "paths", [["."], ["a.sh", "vendor/b.sh", "vendor/own/c.sh", "d/e.gen.sh"], ["a.sh", "vendor"]]
)
def test_excludes_hold_for_named_paths_too(here, paths):
    plant(here, scripts("a.sh", "vendor/b.sh", "vendor/own/c.sh", "vendor/own/pipelint.toml", "d/e.gen.sh"))
    plant(here, {"pipelint.toml": 'exclude = ["vendor", "*.gen.sh"]'})
    assert found(*paths) == ["a.sh"]


def test_a_line_that_is_no_pattern_excludes_nothing(here):
    plant(here, scripts("a.sh", "b.sh") | {"pipelint.toml": "exclude = ['!', '[z-a]', 'a.sh\\', 'b.sh']"})
    assert found() == ["a.sh"]


def test_include_narrows_the_files(here):
    plant(here, scripts("a.sh", "ci/deep/b.sh", "ci/old.sh"))
    plant(here, {"pipelint.toml": 'include = ["ci/"]\nexclude = ["old.sh"]'})
    assert found() == found("a.sh", "ci/deep/b.sh", "ci/old.sh") == ["ci/deep/b.sh"]


def test_a_tracked_file_is_read_even_where_a_pattern_matches(here):
    git(here, "init")
    tracked = ["build/deep/kept.sh", "build/kept.sh", "sub/ b\u00e4d.gen.sh"]
    ignored = ["build/deep/new.sh", "build/new.sh", "build/other/new.sh", "build.gen.sh", "sub/new.gen.sh"]
    patterns = {".gitignore": "build/\n*.gen.sh\n", "build/.gitignore": "!new.sh\n"}
    plant(here, patterns | scripts(*tracked, *ignored, "plain.sh"))
    git(here, "add", "--force", *tracked)
    assert found() == sorted([*tracked, "plain.sh"])
    assert found("sub") == tracked[2:]


def test_reading_the_index_starts_no_program_that_the_repository_names(here):
    git(here, "init")
    plant(here, {".gitignore": "*.sh\n", "a.sh": ""})
    git(here, "add", "--force", "a.sh")
    git(here, "config", "core.fsmonitor", "touch ran; false")
    assert (found(), (here / "ran").exists()) == (["a.sh"], False)
