"""Go: the text given to go-llvm's `RunPasses`, and to the C API through cgo."""

from __future__ import annotations

from pipelint.hosts.code.signatures import RUN_PASSES, SET_AA_PIPELINE, may_call
from pipelint.hosts.excerpt import View
from pipelint.model import Context, Site

_METHODS = {"RunPasses": RUN_PASSES, "SetAAPipeline": SET_AA_PIPELINE}


def sites(view: View, wrappers: tuple[str, ...] = ()) -> list[Site]:
    if not may_call(view.text, _METHODS):
        return []
    from pipelint.hosts.code.go_values import GoReader

    return GoReader(view).sites(_METHODS, Context())
