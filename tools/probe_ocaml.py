"""Rebuilds pipelint/dialect/data/ocaml.json from the interfaces of LLVM's OCaml binding.

    tools/probe_ocaml.py 13=FOLDER 14=FOLDER ... 22=FOLDER

Each folder holds that release's `.mli` files at any depth, as Debian's libllvm-N-ocaml-dev does. For each
module that adds passes and that the newest lacks, the file has the last release with each of its functions.
"""

import re
import sys
from pathlib import Path

from pipelint.dialect import storage


def probed(folders: dict[int, Path]) -> storage.Document:
    newest = {path.stem for path in folders[max(folders)].rglob("*.mli")}
    modules: storage.Document = {}
    for release, folder in sorted(folders.items()):
        for path in folder.rglob("*.mli"):
            if path.stem not in newest and "PassManager" in (text := path.read_text()):
                names = re.findall(r"(?m)^(?:external|val) ((?:add|populate)_\w+)", text)
                module = path.stem.capitalize()
                modules.setdefault(module, {}).update(dict.fromkeys([module, *names], release))
    return modules


if __name__ == "__main__":
    given = {
        int(release): Path(folder) for release, _, folder in (word.partition("=") for word in sys.argv[1:])
    }
    Path(storage.DATA, "ocaml.json").write_text(storage.dumps(probed(given)))
