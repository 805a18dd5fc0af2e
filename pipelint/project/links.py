"""Which files may lead to which, as far as a search of their text tells. Evaluation then shows what does."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache

from pipelint import languages
from pipelint.project import files
from pipelint.project.workspace import Workspace
from pipelint.sites import callers, search
from pipelint.text import searching

MOST_CALLERS = 300
"""Files that are evaluated because they name one function."""

_TOKEN = re.compile(r"[\w.+-]+")
_SETS_MAKE_VARIABLE = re.compile(
    r"(?:make(?:(?<!\wmake)|(?<=\bgmake))|MAKE(?<=[({]MAKE)[)}])[ \t][^\n;&|]*\b[A-Za-z_]\w*="
)
_NEEDS_OTHERS = re.compile(
    r"(?:^|[;&(\s])(?:\w+\+?=|source\s|\.\s|function\s)|\(\)|\$\{?(?:[@*]|[1-9](?!\"))|\.(?:sh|py)\b"
)
_IMPORTS = re.compile(
    r"^[ \t]*(?:(?:from|import|use|(?:pub )?mod|#[ \t]*include)\b.*|\"[\w./-]+\")$", re.MULTILINE
)
_LOADS = re.compile(r"""(?i)\b(?:include|find_package)\s*\(\s*"?(?:[^\s")]*/)?([^\s")]+)""")
_KEY = re.compile(r"""["'](%[\w{}-]+)["']""")


def file_words(text: str) -> set[str]:
    """The words by which a script may name other files. `make` names a Makefile if it sets a variable."""
    words = set(_TOKEN.findall(text))
    if "=" in text and _SETS_MAKE_VARIABLE.search(text):
        return words | {"Makefile"}
    return words if "include" in words else words - {"Makefile"}


def imported_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(_IMPORTS.findall(text))))


def _loads_module(text: str, module: str) -> bool:
    """Whether CMake code may load a module, rather than only use the word, as much of it does with `LLVM`."""
    return any(name == module or "$" in name for name in _LOADS.findall(text))


def scripts(
    workspace: Workspace,
    wrappers: Collection[str],
    own: Sequence[str],
    programs: Sequence[str],
    seeds: Collection[str],
    is_whole: bool,
    is_worth_starting: Callable[[str], bool],
) -> list[str]:
    """The scripts that name a tool, or include or start one that does, and that lead to `own`.

    A script that `is_worth_starting` has sites that can turn on who starts it. Any other matters only to
    the files that include it. Asking evaluates it, which only a run over the whole project does anyway.
    """
    if not own and not programs:
        return []
    alone = (
        path in seeds
        and workspace.language(path) == "shell"
        and not _NEEDS_OTHERS.search(workspace.text(path) or "")
        for path in own
    )
    if not programs and not is_whole and all(alone):
        return list(own)
    texts = dict(workspace.files(*sorted(languages.SCRIPTS))) | {
        path: workspace.text(path) or "" for path in own
    }
    if is_whole:
        starts = [*own, *programs]
    else:
        starts = [
            path
            for path, text in texts.items()
            if search.is_seed(workspace.language(path) or "", text, wrappers)
        ]
        starts += [path for path in own if ".py" in texts[path]] + list(programs)
    if not starts:
        return []
    naming: dict[str, list[str]] = {}
    for path, text in texts.items():
        for word in file_words(text):
            naming.setdefault(word, []).append(path)

    sources = cache(lambda path: re.search(search.SOURCES, texts[path]) is not None)

    def may_include(user: str, path: str) -> bool:
        language = workspace.language(path) or "shell"
        return language != "python" and (language != "shell" or sources(user))

    def leading_to(paths: Iterable[str]) -> set[str]:
        found = list(paths)
        seen = set(found)
        for path in found:
            name = os.path.basename(path).removesuffix(".in")
            if name == "CMakeLists.txt":
                folders = (
                    os.path.dirname(os.path.dirname(path)),
                    os.path.dirname(os.path.dirname(os.path.dirname(path))),
                )
                users = [parent for folder in folders if (parent := os.path.join(folder, name)) in texts][:1]
            elif name.endswith((".md", ".yml", ".yaml")) or name.startswith("Dockerfile"):
                users = []
            else:
                users = naming.get("Makefile" if name.lower().endswith("makefile") else name, [])
                if name.endswith(".cmake"):
                    module = name.removesuffix(".cmake").removeprefix("Find")
                    users = users + [p for p in naming.get(module, []) if _loads_module(texts[p], module)]
            starting = (user for user in users if user not in seen and not may_include(user, path))
            if is_whole and any(starting) and not is_worth_starting(path):
                users = [user for user in users if may_include(user, path)]
            found += [user for user in users if user not in seen]
            seen.update(users)
        return seen

    entries = leading_to(starts)
    return sorted(
        path for path in (entries if is_whole else entries & leading_to([*own, *programs])) if path in texts
    )


def code(workspace: Workspace, wrappers: Collection[str], language: str, own: Sequence[str]) -> list[str]:
    """The files that name a tool and are, or share imports with, one of `own`."""
    texts = {path: workspace.text(path) or "" for path in own}
    if not any(
        re.search("[\"'`]", text) or search.is_seed(language, text, wrappers) for text in texts.values()
    ):
        return []
    seeds = [path for path, text in workspace.files(language) if search.is_seed(language, text, wrappers)]
    seeds += [
        path for path, text in texts.items() if path not in seeds and search.is_seed(language, text, wrappers)
    ]
    if set(seeds) <= set(own):
        return seeds
    imports = {
        path: {files.stem(path) if language == "go" else ""} | imported_words(text)
        for path, text in workspace.files(language)
    }
    near = set(own)
    for _ in range(2):  # those that import them
        stems = set(map(files.stem, near))
        near |= {path for path, words in imports.items() if not stems.isdisjoint(words)}
    for _ in range(2):  # and what all of these import
        words = {word for path in near for word in imports.get(path, ())}
        near |= {path for path in imports if files.stem(path) in words}
    called = {name for text in texts.values() for name in re.findall(r"\.(\w+_\w+)\(", text)}
    return [
        path
        for path in seeds
        if path in near or not called.isdisjoint(re.findall(r"def (\w+)", workspace.text(path) or ""))
    ]


def mentioning(
    workspace: Workspace,
    language: str,
    names: Mapping[str, Collection[str]],
    interests: Mapping[str, callers.Interest],
) -> list[str]:
    """The files that may use one of these names, each of which comes with the files that define it."""
    found, uses = [], {name: searching.word(name, "def ", "class ") for name in names}
    for path, text in workspace.files(language):
        for name, homes in names.items():
            if name not in text:
                continue
            # Any object may be of the class that has a method, but only a telling name is taken for it.
            sees = (
                "_" in name.strip("_")
                or len(name) >= 8
                or any(files.stem(home) in text or files.stem(home) == files.stem(path) for home in homes)
            )
            if (sees or path in homes) and uses[name].search(text) and callers.matters(text, interests[name]):
                found.append(path)
                break
    return found


def tests(workspace: Workspace, own: Sequence[str], selected: Collection[str]) -> list[str]:
    """With those that use a substitution of a selected configuration."""
    found = dict.fromkeys(own)
    for path in selected:
        if os.path.basename(path) in languages.LIT_CONFIGURATIONS and search.is_seed(
            "shell", text := workspace.text(path) or ""
        ):
            found |= dict.fromkeys(
                using(workspace, os.path.dirname(path), set(_KEY.findall(text)))[:MOST_CALLERS]
            )
    return list(found)


def using(workspace: Workspace, folder: str, keys: Collection[str]) -> list[str]:
    """The tests under a folder that hold one of these keys."""
    paths = [path for path in workspace.listing.paths if files.is_within(path, folder)] if keys else []
    return [
        path
        for path in paths
        if "RUN:" in (text := workspace.text(path) or "") and any(key in text for key in keys)
    ]
