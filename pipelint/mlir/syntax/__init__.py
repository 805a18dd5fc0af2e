"""The text of an MLIR pipeline, to and from the shared tree."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pipelint.pipeline.tree import Element, Malformed, Option, Parsed

BLANKS = " \t\n\v\f\r"  # what llvm::StringRef::trim takes off


class Manner(NamedTuple):
    """What one build's parser takes. The defaults are those of the newest."""

    wrapped: bool = True  # the text is one anchor, which alone may be empty
    spaces: bool = True  # white space may follow `)` and `}`
    quotes: bool = True  # quotes and braces keep a value's spaces from ending it


LATEST = Manner()


def looks_like_mlir(text: str) -> bool:
    """Whether a pipeline has something that LLVM's never have outside of `<parameters>`."""
    outside = re.sub(r"<[^<>]*>", "", text)
    return re.search(r"\{|\w\.\w{1,80}\s{0,80}\(|(?<![\w-])any\(", outside) is not None


@lru_cache(maxsize=4096)
def parse(text: str, manner: Manner = LATEST, offset: int = 0) -> Parsed:
    """Read a pipeline that starts at `offset` in its word."""
    from pipelint.mlir.syntax.normalize import Normalizer

    return Normalizer(text, manner, offset).pipeline()


@lru_cache(maxsize=4096)
def parse_options(
    text: str, manner: Manner = LATEST, offset: int = 0
) -> tuple[tuple[Option, ...], tuple[Malformed, ...]]:
    """Read what follows the `=` of a pass flag."""
    if not text:  # most flags have none, and then Parsimonious need not be imported
        return (), ()
    from pipelint.mlir.syntax.normalize import Normalizer

    normalizer = Normalizer(text, manner, offset)
    return normalizer.options(0, len(text)), tuple(normalizer.errors)


def print_options(options: Iterable[Option]) -> str:
    return " ".join(o.key if o.value is None else f"{o.key}={o.value}" for o in options)


def print_pipeline(elements: Iterable[Element]) -> str:
    """Canonical text: no white space but one space between options, and every value as written."""
    return ",".join(_print_element(element) for element in elements)


def _print_element(element: Element) -> str:
    if element.inner is not None:
        return f"{element.name}({print_pipeline(element.inner)})"
    return f"{element.name}{{{print_options(element.options)}}}" if element.options else element.name
