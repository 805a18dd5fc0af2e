import shutil
import subprocess
import sys
from pathlib import Path

FIXTURES = Path(__file__).parents[2] / "fixtures" / "code"
MODULE = "define i32 @f() {\n  ret i32 0\n}\n"


def migrated(folder):
    shutil.copytree(FIXTURES, folder)
    command = [sys.executable, "-m", "pipelint", "migrate", "--fix", "--unsafe", "--from", "11", "--to", "22"]
    subprocess.run([*command, folder], check=True, capture_output=True)
    return folder


def test_what_migration_makes_of_each_language(tmp_path, snapshot):
    assert {file.name: file.read_text() for file in migrated(tmp_path / "code").iterdir()} == snapshot


def test_the_migrated_script_runs_the_real_opt(tmp_path, real):
    (tmp_path / "opt").symlink_to(real("opt", 22))
    (tmp_path / "a.ll").write_text(MODULE)

    def runs(folder):
        script = (folder / "build.py").read_text() + 'canonicalize("a.ll", "b.ll")\noptimize("b.ll", "c.ll")'
        script = script.replace('which("opt")', f'which("opt", path={str(tmp_path)!r})')
        return (
            subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True).returncode == 0
        )

    assert not runs(FIXTURES)
    assert runs(migrated(tmp_path / "code"))
