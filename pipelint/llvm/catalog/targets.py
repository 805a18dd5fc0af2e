"""Which back end serves a triple. A back end adds its passes for all of its architectures."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple


class Target(NamedTuple):
    triple: str  # one that selects it
    architectures: str  # a pattern for the first part of a triple
    prefixes: tuple[str, ...]  # how the names of its passes tend to begin


TARGETS = {
    "AArch64": Target("aarch64--", r"aarch64.*|arm64.*", ("aarch64",)),
    "AMDGPU": Target("amdgcn--", r"amdgcn|r600", ("amdgpu", "si-", "gcn-", "r600")),
    "ARM": Target("arm--", r"(arm|thumb)(?!64).*", ("arm-", "mve-", "thumb")),
    "BPF": Target("bpf--", r"bpf.*", ("bpf",)),
    "DirectX": Target("dxil-pc-shadermodel6.3-library", r"dxil.*", ("dxil", "dx-", "print-dx")),
    "Hexagon": Target("hexagon--", r"hexagon", ("hexagon",)),
    "NVPTX": Target("nvptx64--", r"nvptx.*", ("nvptx", "nvvm", "generic-to-nvvm")),
    "PowerPC": Target("powerpc64--", r"(powerpc|ppc).*", ("ppc",)),
    "RISCV": Target("riscv64--", r"riscv.*", ("riscv",)),
    "SPIRV": Target("spirv64--", r"spirv.*", ("spirv",)),
    "WebAssembly": Target("wasm32--", r"wasm.*", ("wasm",)),
    "X86": Target("x86_64-unknown-linux-gnu", r"x86_64.*|amd64|i[3-9]86", ("x86",)),
}


@cache
def target_of(triple: str) -> str | None:
    architecture = triple.partition("-")[0]
    return next((name for name, t in TARGETS.items() if re.fullmatch(t.architectures, architecture)), None)
