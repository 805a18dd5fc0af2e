"""Trees of files for a test to work on."""

import subprocess

LEGACY = "opt -mem2reg in.ll\n"
MIGRATED = "opt -passes=mem2reg in.ll\n"


def plant(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True, text=True)
