"""Catalog files: versioned JSON with one entry a line, so that a person can diff them."""

from __future__ import annotations

import json
import os
from functools import cache
from typing import Any

from pipelint.model import PipelintError

FORMAT = 1
DATA = os.path.join(os.path.dirname(__file__), "data")

Document = dict[str, Any]


def dumps(document: Document) -> str:
    def section(value: object) -> str:
        if isinstance(value, dict) and value:
            lines = [f"  {json.dumps(key)}: {json.dumps(value[key])}" for key in sorted(value)]
            return "{\n" + ",\n".join(lines) + "\n }"
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in value) + "\n ]"
        return json.dumps(value)

    return (
        "{\n"
        + ",\n".join(f" {json.dumps(key)}: {section(value)}" for key, value in document.items())
        + "\n}\n"
    )


@cache
def shipped(name: str) -> Document:
    """A data file of pipelint's own, such as `llvm-17`. Its callers share it, so none may change it."""
    with open(os.path.join(DATA, f"{name}.json"), "rb") as file:
        document: Document = json.load(file)
    return document


def read(path: str | os.PathLike[str]) -> Document:
    """A catalog that a user built."""
    rebuild = "make it with `pipelint catalog build`"
    try:
        with open(path, "rb") as file:
            document = json.load(file)
    except OSError as error:
        raise PipelintError(f"cannot read the catalog {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise PipelintError(f"the catalog {path} is not JSON ({error}): {rebuild}") from None
    heading = {"format": int, "tool": str, "release": str}
    if not isinstance(document, dict) or any(not isinstance(document.get(k), t) for k, t in heading.items()):
        raise PipelintError(f"{path} is not a pipelint catalog: {rebuild}")
    if document["format"] != FORMAT:
        raise PipelintError(
            f"the catalog {path} has format {document['format']}, and this pipelint reads format {FORMAT}: "
            "upgrade pipelint"
        )
    return document
