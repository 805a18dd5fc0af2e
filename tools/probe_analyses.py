"""Rebuilds pipelint/dialect/data/analyses.json from the headers behind two or more `llvm-config`s.

    tools/probe_analyses.py llvm-config-14 llvm-config-15 ... llvm-config-22

The first has the legacy wrappers, and the others are targets. A wrapper pairs with the analysis of the same
header whose result is what its getter returns. A required transformation pairs with the pass of its name.
A pair is kept only if its new half compiles against every target.

It also lists the legacy passes that the last target lacks, and the names that `PassBuilder.h` brings.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from probes.api.installation import Installation

from pipelint.dialect import storage

_CLASS = re.compile(
    r"(?ms)^(?:class|struct) (?:LLVM_ABI )?(\w+)(?: final)?\s*:\s*(?:public )?([\w<>]+)(.*?)^};"
)
_GETTER = re.compile(r"(?m)^ +(\w+) ([&*])(get\w+)\((?:(?:const )?(Function) &\w*)?\)")
_RESULT = re.compile(r"using Result = (\w+);|typedef (\w+) Result;|(\w+) &(get\w+)\(\) \{")
_UNIT = re.compile(r"\brun\((?:const )?(Function|Module) &")
_DECLARED = re.compile(r"(?m)^(?:class|struct|enum class|enum|namespace|using) (?:LLVM_ABI |llvm::)?(\w+)")
_LEGACY = ("FunctionPass", "ModulePass", "ImmutablePass")


def headers(llvm: Installation) -> dict[str, str]:
    paths = (
        path
        for part in ("Analysis", "IR", "Transforms")
        for path in (llvm.include / "llvm" / part).rglob("*.h")
    )
    return {str(path.relative_to(llvm.include)): _flush(path.read_text()) for path in sorted(paths)}


def _flush(text: str) -> str:
    """A few headers indent what stands in their namespace."""
    return text if re.search(r"(?m)^class \w+ :", text) else text.replace("\n  ", "\n")


def wrappers(old: dict[str, str]) -> Iterator[tuple[str, storage.Document]]:
    for header, text in old.items():
        classes = _CLASS.findall(text)
        results = {}
        for name, base, body in classes:
            if base.startswith("AnalysisInfoMixin") and (unit := _UNIT.search(body)):
                for alias, typedef, held, getter in _RESULT.findall(body):
                    entry = {"analysis": name, "unit": unit[1], "then": f".{getter}()" * bool(getter)}
                    results.setdefault(alias or typedef or held, entry | {"header": header})
        for name, base, body in classes:
            for result, sign, getter, _ in _GETTER.findall(body) if base in _LEGACY else ():
                if result in results:
                    yield name, results[result] | {"getter": getter, "pointer": sign == "*", "result": result}


def transformations(old: dict[str, str]) -> Iterator[tuple[str, storage.Document]]:
    homes = {name: header for header, text in old.items() for name, _, _ in _CLASS.findall(text)}
    for header, text in old.items():
        for name in re.findall(r"extern char &(\w+ID);|class (\w+LegacyPass)\b", text):
            new = re.sub(r"(?:ID|LegacyPass)$", "Pass", "".join(name))
            if header.startswith("llvm/Transforms/Utils") and new in homes:
                yield "".join(name), {"pass": new, "header": homes[new]}


def statement(entry: storage.Document) -> str:
    if "pass" in entry:
        return f"{entry['pass']}().run(OfFunction, ForFunction);"
    unit = entry["unit"]
    return f"{{ {entry['result']} &R = For{unit}.getResult<{entry['analysis']}>(Of{unit}){entry['then']}; }}"


def refused(entries: storage.Document, llvm: Installation) -> set[str]:
    present = {name: entry for name, entry in entries.items() if (llvm.include / entry["header"]).exists()}
    lines = [f'#include "{entry["header"]}"' for entry in present.values()]
    lines += ["using namespace llvm;", "void use(Function &OfFunction, FunctionAnalysisManager &ForFunction,"]
    lines += ["Module &OfModule, ModuleAnalysisManager &ForModule) {"]
    lines += [f'#line 1 "{name}"\n{statement(entry)}' for name, entry in present.items()]
    words = ["g++", "-std=c++17", "-fsyntax-only", f"-I{llvm.include}", "-xc++", "-"]
    errors = subprocess.run(words, input="\n".join([*lines, "}"]), capture_output=True, text=True).stderr
    return (entries.keys() - present) | {*re.findall(r"(?m)^(\w+):\d+:\d+: +(?:error|required)", errors)}


def declared(llvm: Installation, *included: str) -> set[str]:
    """The types and namespaces that these headers declare in namespace `llvm`."""
    source = "".join(f'#include "llvm/{header}"\n' for header in included)
    words = ["g++", "-std=c++17", "-M", f"-I{llvm.include}", "-xc++", "-"]
    paths = subprocess.run(words, input=source, capture_output=True, text=True, check=True).stdout.split()
    texts = (Path(path).read_text() for path in paths if path.startswith(str(llvm.include)))
    return {name for text in texts for name in _DECLARED.findall(text)}


def probed(first: Installation, targets: list[Installation]) -> storage.Document:
    old, newest = headers(first), "".join(headers(targets[-1]).values())
    document = {"wrappers": dict(wrappers(old)), "transformations": dict(transformations(old))}
    for section in document.values():
        for name in {name for target in targets for name in refused(section, target)}:
            del section[name]
    legacy = (name for text in old.values() for name, base, _ in _CLASS.findall(text) if base in _LEGACY)
    gone = {name for name in (*legacy, *document["transformations"]) if not re.search(rf"\b{name}\b", newest)}
    brought = {name for target in targets for name in declared(target, "Passes/PassBuilder.h")}
    brought -= declared(first, "Pass.h", "IR/Function.h", "Support/raw_ostream.h")
    return document | {"gone": sorted(gone), "of PassBuilder.h": " ".join(sorted(brought))}


if __name__ == "__main__":
    oldest, *others = map(Installation, sys.argv[1:])
    Path(storage.DATA, "analyses.json").write_text(storage.dumps(probed(oldest, others)))
