"""The port for llvmlite, and its `initialize()`."""

import subprocess

import pytest

from tests.ports.test_rewrites import PROGRAMS, migrated

HEAD = "from llvmlite import binding\n"
USE = """
module = llvm.parse_assembly("define i32 @f() {\\n %slot = alloca i32\\n ret i32 0\\n}")
optimize(module, 1)
build(module, 2)
print(module)
llvm.initialize_native_target()
"""


@pytest.mark.parametrize("release", [20, 22])
def test_the_port_runs_before_the_program_initializes_a_target(real, release):
    text = PROGRAMS["jit.py"].replace("llvm.initialize_native_target()\n", "") + USE
    after = migrated("a.py", text, release=release)
    assert ("size_level=2" in after) == (release == 20)
    assert b"alloca" not in subprocess.check_output([real("llvmlite", release), "-c", after])


def test_each_run_has_a_builder_of_its_own():
    runs = [line for line in migrated("jit.py").splitlines() if ".run(" in line]
    assert runs and all("create_pass_builder(" in line for line in runs)


@pytest.mark.parametrize(("release", "is_ported"), [(20, True), (22, False)])
def test_a_method_that_the_target_has_lost_is_not_written(release, is_ported):
    text = PROGRAMS["jit.py"].replace("add_sroa_pass", "add_lint_pass")
    assert ("create_new_module_pass_manager" in migrated("a.py", text, release=release)) == is_ported


def test_a_run_whose_result_is_used_stays():
    text = PROGRAMS["jit.py"].replace("        pm.run(", "        changed = pm.run(")
    assert "changed = pm.run(module)" in migrated("a.py", text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("binding.initialize()\nprint(1)\n", "print(1)\n"),
        ("def f():\n    binding.initialize()\n", "def f():\n    pass\n"),
        ("def f(self):\n    self.binding.initialize()\n    return 1\n", "def f(self):\n    return 1\n"),
        ("if x: binding.initialize()\n", "if x: pass\n"),
        (
            "from llvmlite.binding import initialize\ninitialize()\n",
            "from llvmlite.binding import initialize\n",
        ),
        ("done = binding.initialize()\n", "done = binding.initialize()\n"),
    ],
)
def test_initialize_alone_is_an_error(run, check, tmp_path, before, after):
    assert check({"a.py": HEAD + before}, "--llvm", 15) == []
    [found] = check({}, "--llvm", 20)
    assert "`initialize` was removed in llvmlite 0.45" in found["message"]
    run({}, "migrate", "--fix")
    assert (tmp_path / "a.py").read_text() == HEAD + after


@pytest.mark.parametrize(
    "text",
    [
        "try:\n    binding.initialize()\nexcept RuntimeError:\n    pass\n",
        "with contextlib.suppress(RuntimeError):\n    binding.initialize()\n",
        "if binding.llvm_version_info[0] < 20:\n    binding.initialize()\n",
        "if llvmlite.__version__ < '0.45':\n    binding.initialize()\n",
        "engine.initialize()\n",
    ],
)
def test_initialize_that_is_guarded_or_not_llvmlites_stays(check, text):
    assert check({"a.py": HEAD + text}) == []
    assert migrated("a.py", HEAD + text) == HEAD + text


def test_a_block_that_two_ports_empty_gets_pass():
    text = PROGRAMS["jit.py"].replace(
        "    for _", "    if level:\n        llvm.initialize()\n        pm.finalize()\n    for _"
    )
    compile(migrated("a.py", text), "a.py", "exec")


@pytest.mark.parametrize(
    "call", ["create_pipeline_tuning_options(2, 0)", "PipelineTuningOptions(size_level=0)"]
)
def test_the_size_level_is_an_error_that_no_fix_touches(run, check, tmp_path, call):
    text = f"{HEAD}def f():\n    binding.{call}\n"
    assert check({"a.py": text}, "--llvm", 20) == []
    [found] = check({}, "--llvm", 22)
    assert "(size_level)` was removed in llvmlite 0.48" in found["message"]
    run({}, "migrate", "--fix", "--unsafe")
    assert (tmp_path / "a.py").read_text() == text
