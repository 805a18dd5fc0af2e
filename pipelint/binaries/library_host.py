"""A program that answers as `opt` would, with only a `libLLVM`.

It reads one request a line, and forks for each, since a pass may abort and options are parsed only once.
The C API cannot parse a pipeline without running it, or print one, so this calls `PassBuilder` by its mangled
names. LLVM's containers are valid when they are all zeros, so a large enough buffer stands for each object.
"""

from __future__ import annotations

import ctypes
import json
import mmap
import os
import re
import signal
import sys
import tempfile
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_void_p
from functools import cache
from typing import Any

OWN = (
    "passes",
    "aa-pipeline",
    "mtriple",
    "disable-output",
    "disable-verify",
    "debug-pass-manager",
    "print-passes",
)
"""The options of `opt` that this program takes. The library parses all others."""
_SYMBOLS = {
    "tuning": "21PipelineTuningOptionsC1Ev",
    "builder": "11PassBuilderC1EPNS_13TargetMachineENS_21PipelineTuningOptionsE",
    "parse": "11PassBuilder17parsePassPipelineERNS_11PassManagerINS_6Module",
    "parse_aa": "11PassBuilder15parseAAPipelineE",
    "list": "11PassBuilder14printPassNamesE",
    "print": "11PassManagerINS_6ModuleENS_15AnalysisManagerIS1_JEEEJEE13printPipelineE",
    "name_of_class": "28PassInstrumentationCallbacks23getPassNameForClassNameE",
    "options": "2cl23ParseCommandLineOptionsE",  # The one of the C API says nothing of a mistake.
    "stream": "4errsEv",
    "codegen_flags": "7codegen20RegisterCodeGenFlagsC1Ev",
}


class _Tuning(ctypes.Structure):
    """`PipelineTuningOptions`, which is passed by value on the stack."""

    _fields_ = (("bytes", ctypes.c_char * 256),)


def _object() -> Any:
    return ctypes.create_string_buffer(1 << 14)


class Host:
    def __init__(self, path: str) -> None:
        self._library = ctypes.CDLL(path)
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
            self._mangled = {key: _find(image, start) for key, start in _SYMBOLS.items()}
            targets = re.findall(rb"LLVMInitialize\w+Target(?:Info|MC)?(?=\0)", image)
        for name in sorted({name.decode() for name in targets}, key=lambda name: not name.endswith("Info")):
            if hasattr(self._library, name):
                self._call(name)
        self._call("codegen_flags", _object())

    @cache  # noqa: B019 (there is one host in a process)
    def _function(self, name: str) -> Any:
        function = self._library[self._mangled.get(name, name)]
        function.restype = c_void_p
        return function

    def _call(self, name: str, *arguments: object) -> c_void_p:
        words = [ctypes.c_size_t(each) if isinstance(each, int) else each for each in arguments]
        return c_void_p(self._function(name)(*words))

    def answer(self, words: Sequence[str], module: bytes) -> None:
        """Writes what `opt` would, and exits where it would fail."""
        given = {key: value.encode() for key, _, value in (word.partition("=") for word in words)}
        others = [word.encode() for word in words if word[1:].partition("=")[0] not in OWN]
        if others:
            line = (c_char_p * (len(others) + 1))(b"opt", *others)
            self._call("options", len(line), line, b"", 0, None, None, None, None)
        machine, tuning = self._machine(given.get("-mtriple", b"")), _Tuning()
        builder, callbacks, manager, error = _object(), _object(), _object(), c_void_p()
        self._call("tuning", byref(tuning))
        self._call("builder", builder, machine, tuning, _object(), callbacks, _object())
        for option, parser, filled in (
            ("-aa-pipeline", "parse_aa", _object()),
            ("-passes", "parse", manager),
        ):
            if text := given.get(option):
                self._call(parser, byref(error), builder, filled, text, len(text))
                self._exit_on(error)
        if "-print-passes" in given or "-print-pipeline-passes" in given:
            os.dup2(1, 2)  # Only the stream for errors has no buffer that would need a flush.
            if "-print-passes" in given:
                self._call("list", builder, self._call("stream"))
            else:
                self._call("print", manager, self._call("stream"), self._function("name_of_class"), callbacks)
        elif module:
            self._run(given["-passes"], module, machine, given)

    def _machine(self, triple: bytes) -> c_void_p:
        target = c_void_p()
        if triple:
            self._call("LLVMGetTargetFromTriple", triple, byref(target), byref(c_char_p()))
        return self._call("LLVMCreateTargetMachine", target, triple, b"", b"", 0, 0, 0) if target else target

    def _run(self, text: bytes, source: bytes, machine: c_void_p, given: dict[str, bytes]) -> None:
        module, options = c_void_p(), self._call("LLVMCreatePassBuilderOptions")
        buffer = self._call("LLVMCreateMemoryBufferWithMemoryRangeCopy", source, len(source), b"")
        self._call("LLVMParseIRInContext", self._call("LLVMContextCreate"), buffer, byref(module), None)
        self._call("LLVMSetTarget", module, given.get("-mtriple", b""))
        self._call("LLVMPassBuilderOptionsSetDebugLogging", options, "-debug-pass-manager" in given)
        self._exit_on(self._call("LLVMRunPasses", module, text, machine, options))

    def _exit_on(self, error: c_void_p) -> None:
        if payload := (error.value or 0) & ~1:  # A build with assertions keeps a mark in the lowest bit.
            os.write(2, b"opt: %b\n" % ctypes.string_at(self._call("LLVMGetErrorMessage", payload)))
            os._exit(1)


def _find(image: mmap.mmap, start: str) -> str:
    first = image.find(f"_ZN4llvm{start}".encode())
    if first < 0:
        raise OSError(f"it does not export _ZN4llvm{start}")
    return image[first : image.find(b"\0", first)].decode()


def serve(host: Host, timeout: int) -> None:
    for line in sys.stdin:
        words, module = json.loads(line)
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            if not (child := os.fork()):
                os.dup2(out.fileno(), 1)
                os.dup2(err.fileno(), 2)
                signal.alarm(timeout)
                host.answer(words, module.encode())
                os._exit(0)
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            texts = [os.pread(file.fileno(), 1 << 26, 0).decode(errors="replace") for file in (out, err)]
        print(json.dumps([code, *texts]), flush=True)


if __name__ == "__main__":
    try:
        serve(Host(sys.argv[1]), int(sys.argv[2]))
    except OSError as fault:
        sys.exit(str(fault))
