"""LLVM's names as words of any text: which of them some release has lost, and which only LLVM has."""

from __future__ import annotations

from enum import IntEnum
from functools import cache, cached_property

from pipelint.dialect import storage
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import DEFAULT, NEWEST
from pipelint.model import Release

_LONGEST_ACRONYM = 4
_IN_WORD = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_BLANKS = bytes(byte if byte in _IN_WORD else ord(" ") for byte in range(256))


class Weight(IntEnum):
    """How surely a word is LLVM's."""

    NONE = 0
    COMMON = 1  # `verify`, `inline`: any program may have such a flag
    LIKELY = 2  # `gvn`, `loop-unroll`: another compiler may
    SURE = 3  # `mem2reg`, `linalg-bufferize`


class Vocabulary:
    def __init__(self) -> None:
        known = storage.shipped("timeline")
        self._flags, self._passes = known["flags"], known["passes"].keys() | known["analyses"].keys()
        self._common = frozenset(history().common_words)
        self.lost_in_mlir = frozenset(storage.shipped("mlir-history")["passes"])
        self.lost_tools: storage.Document = storage.shipped("mlir-history")["tools"]
        last = str(NEWEST)
        self._lost_flags = {name for name, runs in self._flags.items() if runs[-2:] != [last, "legacy"]}
        kept = {
            name for kind in ("passes", "analyses") for name, runs in known[kind].items() if runs[-2] == last
        }
        self.lost_passes = {*history().names("passes"), *history().names("flags")} - kept
        self.lost_passes |= {name for name in self._lost_flags if name in history().flag_passes} - kept

    @cached_property
    def in_mlir(self) -> frozenset[str]:
        return self.lost_in_mlir | frozenset(storage.shipped(f"mlir-{DEFAULT}")["passes"])

    @cached_property
    def _suspects(self) -> frozenset[bytes]:
        flags = (f"{dashes}{name}" for name in self._lost_flags | self.lost_in_mlir for dashes in ("-", "--"))
        return frozenset(word.encode() for word in (*flags, *self.lost_passes, *self.lost_in_mlir))

    @cached_property
    def _telling(self) -> frozenset[bytes]:
        return frozenset(name.encode() for name in (self._passes | self._flags.keys()) - self._common)

    def words_in(self, text: str) -> set[bytes]:
        return set(text.encode(errors="replace").translate(_BLANKS).split())

    def suspects(self, words: set[bytes], has_pipeline: bool) -> list[str]:
        """Those of a text's words that the newest release has lost, as a flag or as the name of a pass."""
        found = [word.decode() for word in words & self._suspects]
        # A common word such as `unroll` needs a second pass beside it, and most texts have none.
        if self._common.isdisjoint(found) or has_pipeline or not words.isdisjoint(self._telling):
            return found
        return [word for word in found if word not in self._common]

    def is_llvm(self, name: str) -> bool:
        return name in self._flags or name in self._passes

    def weight(self, name: str) -> Weight:
        if not (self.is_llvm(name) or name in self.in_mlir):
            return Weight.NONE
        if name in self._common:
            return Weight.COMMON
        is_coined = "-" not in name and len(name) > _LONGEST_ACRONYM and self.is_llvm(name)
        return Weight.SURE if is_coined or name in self.lost_in_mlir else Weight.LIKELY


vocabulary = cache(Vocabulary)


@cache
def _api_words() -> frozenset[bytes]:
    """Without the builder's class, since every binding has one of its own by that name."""
    names = storage.shipped("api")["functions"]
    bare = (name.removeprefix("LLVM") for name in names if name.startswith("LLVMAdd"))
    return frozenset(name.encode() for name in (*names, *bare) if name != "PassManagerBuilder")


def api_names(text: str, words: set[bytes]) -> dict[str, tuple[Release, ...]]:
    """The functions and headers of the pass API that a text spells, each with the releases that have it.

    A binding may spell a C function without its `LLVM`, and OCaml's has names of its own.
    """
    from pipelint.llvm.catalog import api

    found = {}
    for name in (word.decode() for word in words & _api_words()):
        if function := api.function(name) or api.function(f"LLVM{name}"):
            found[name] = function.releases
    if b"Transforms" in words:
        found |= {path: api.header(path) or () for path in storage.shipped("api")["headers"] if path in text}
    for module, names in storage.shipped("ocaml").items() if "Llvm_" in text else ():
        lasts = (
            (name, Release(last)) for name, last in names.items() if {module.encode(), name.encode()} <= words
        )
        found |= {name: timeline.up_to(last) for name, last in lasts}
    return found
