"""Rust: the text given to inkwell's `run_passes`, and to the C API."""

from __future__ import annotations

from pipelint.hosts.code.signatures import RUN_PASSES, SET_AA_PIPELINE, may_call
from pipelint.hosts.excerpt import View
from pipelint.model import Context, Site

_METHODS = {"run_passes": RUN_PASSES, "set_aa_pipeline": SET_AA_PIPELINE}


def sites(view: View, wrappers: tuple[str, ...] = ()) -> list[Site]:
    if not may_call(view.text, _METHODS):
        return []
    from pipelint.hosts.code.rust_values import RustReader

    return RustReader(view).sites(_METHODS, Context())
