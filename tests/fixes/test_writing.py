"""A fix is written whole or not at all."""

import errno
import os
import re
import signal
import subprocess
import sys
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipelint.project import files
from tests.planting import plant
from tests.project.test_across_files import contents, pipelint

PASSES = ["dce", "gvn", "sroa", "adce", "sccp", "reassociate", "instsimplify", "memcpyopt"]


@st.composite
def projects(draw):
    """Each command has one flag of its own, and one in a variable of a file that may run commands too."""
    names, passes = ["a.sh", "b.sh", "c.sh"], iter(draw(st.permutations(PASSES)))
    pairs = draw(st.lists(st.permutations(names), min_size=1, max_size=4))
    definitions, commands = dict.fromkeys(names, ""), dict.fromkeys(names, "")
    for number, (home, user, _) in enumerate(pairs):
        definitions[home] += f'P{number}="-{next(passes)}"\n'
        commands[user] += f"f{number}() {{ . ./{home}; opt $P{number} -{next(passes)} in.ll; }}\n"
    return {name: definitions[name] + commands[name] for name in names}


def passes_in(texts):
    return set(re.findall(r"\w+", " ".join(texts.values()))) & set(PASSES)


@pytest.mark.filterwarnings("ignore:The recursion limit will not be reset")
@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    projects(), st.sampled_from([OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt(), SystemExit(1)])
)
def test_a_write_that_is_stopped_at_any_step_loses_no_pass(here, project, stop):
    plant(here, project)
    pipelint("migrate", "--fix")
    fixed = contents(here, project)
    assert fixed != project
    for last in count():
        plant(here, project)
        steps, seen = count(), []

        def stopping(function, steps=steps, seen=seen, last=last):
            def step(*arguments):
                seen.append(contents(here, project))  # what would be left if the process were killed here
                if next(steps) == last:
                    raise stop
                return function(*arguments)

            return step

        with pytest.MonkeyPatch.context() as patch:
            for owner, name in ((files, "_edited"), (files, "require_unchanged"), (os, "replace")):
                patch.setattr(owner, name, stopping(getattr(owner, name)))
            result = pipelint("migrate", "--fix")
        left = contents(here, project)
        assert all(passes_in(state) == passes_in(project) for state in [*seen, left])
        assert sorted(os.listdir(here)) == sorted(project)
        if len(seen) <= last:
            assert left == fixed
            break
        # Any two of the three files share a fix, or one of them has none.
        assert left == project and result.exit_code != 0
        assert not re.search(r"[1-9]\d* commands? fixed", result.stderr)


def test_only_the_fixes_of_a_file_that_cannot_be_written_are_left(here):
    project = {"a.sh": "P=-dce\n", "b.sh": ". ./a.sh\nopt $P -gvn a.ll\n", "c.sh": "opt -sroa a.ll\n"}
    plant(here, project)
    (here / "a.sh").chmod(0o444)
    result = pipelint("migrate", "--fix")
    assert contents(here, project) == project | {"c.sh": "opt -passes=sroa a.ll\n"}
    assert result.exit_code == 2 and "1 command fixed in 1 file" in result.stderr
    assert "b.sh: not written: a fix in it also changes a.sh" in result.stderr


STOPPED = """
import os, sys
from pipelint import cli
os.replace = lambda *paths: os.kill(os.getpid(), int(os.environ["SIGNAL"]))
sys.argv[1:] = ["migrate", "--fix"]
cli.main()
"""


@pytest.mark.parametrize("number", [signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_scratch_file(here, number):
    plant(here, project := {"a.sh": "opt -dce a.ll\n"})
    done = subprocess.run(
        [sys.executable, "-c", STOPPED],
        env=os.environ | {"SIGNAL": str(int(number))},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    assert (done.returncode, os.listdir(here), contents(here, project)) == (128 + number, ["a.sh"], project)
