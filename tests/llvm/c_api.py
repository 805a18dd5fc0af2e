"""A script that makes real calls of LLVM's C API: `c_api.py LIBRARY`, with JSON in and out.

Each job is a module and a list of calls. Its answer is the module afterwards, or null after a crash.
"""

import ctypes
import json
import os
import sys
import tempfile

llvm = ctypes.CDLL(sys.argv[1])
PRESERVE_ALL = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda value, context: 1)
VALUES = {"context": None, "predicate": PRESERVE_ALL, "true": 1, "false": 0}
TRIPLE = b"x86_64-unknown-linux-gnu"


def call(name, *arguments):
    function = getattr(llvm, name)
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments))


def machine():
    target = ctypes.c_void_p()
    call("LLVMGetTargetFromTriple", TRIPLE, ctypes.byref(target), None)
    return call("LLVMCreateTargetMachine", target, TRIPLE, b"", b"", 0, 0, 0)


def optimized(text, calls):
    module, size = ctypes.c_void_p(), ctypes.c_size_t(len(text))
    buffer = call("LLVMCreateMemoryBufferWithMemoryRangeCopy", text, size, b"<stdin>")
    call("LLVMParseIRInContext", call("LLVMGetGlobalContext"), buffer, ctypes.byref(module), None)
    manager = call("LLVMCreatePassManager")
    if TRIPLE in text:  # opt too gives its passes the costs of the module's target
        call("LLVMAddAnalysisPasses", machine(), manager)
    for name, arguments in calls:
        values = [VALUES[text] if text in VALUES else int(text) for text in arguments]
        if name.startswith("_Z"):  # a factory, whose pass goes to legacy::PassManager::add
            call("_ZN4llvm6legacy11PassManager3addEPNS_4PassE", manager, call(name, *values))
        else:
            call(name, manager, *values)
    call("LLVMRunPassManager", manager, module)
    return ctypes.string_at(call("LLVMPrintModuleToString", module))


def apart(text, calls):
    with tempfile.TemporaryFile() as file:
        if os.fork() == 0:
            try:
                os.write(file.fileno(), optimized(text.encode(), calls))
            finally:
                os._exit(0)
        os.wait()
        file.seek(0)
        return file.read().decode() or None


for part in ("TargetInfo", "Target", "TargetMC"):
    call(f"LLVMInitializeX86{part}")
for group in ("Core", "Analysis", "TransformUtils", "ScalarOpts", "IPO"):
    call(f"LLVMInitialize{group}", call("LLVMGetGlobalPassRegistry"))
json.dump([apart(*job) for job in json.load(sys.stdin)], sys.stdout)
