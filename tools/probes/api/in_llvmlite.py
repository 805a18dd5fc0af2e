"""A script for the Python that has llvmlite. It prints, as JSON, what each `add_…` method runs."""

import importlib
import inspect
import json
import os
import sys
import tempfile
from contextlib import suppress
from typing import Any

llvm: Any = importlib.import_module("llvmlite.binding")
LEGACY = hasattr(llvm, "create_module_pass_manager")


def run(manager: Any, method: str, arguments: list[object]) -> None:
    module = llvm.parse_assembly(SAMPLE)
    if method:
        getattr(manager, method)(*arguments)
    if LEGACY:
        llvm.set_option("", "-debug-pass=Arguments")
        manager.run(module)
        return
    llvm.initialize_native_target()
    machine = llvm.Target.from_default_triple().create_target_machine()
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options())
    builder.start_pass_timing()
    manager.run(module if isinstance(manager, llvm.ModulePassManager) else next(module.functions), builder)
    print(builder.finish_pass_timing(), flush=True)


def log(kind: Any, method: str, arguments: list[object]) -> str:
    """LLVM writes to the descriptors, and may abort, so each run has a process of its own."""
    with tempfile.TemporaryFile("w+") as file:
        if os.fork() == 0:
            try:
                os.dup2(file.fileno(), 1)
                os.dup2(file.fileno(), 2)
                run(kind(), method, arguments)
            finally:
                os._exit(0)
        os.wait()
        file.seek(0)
        return file.read()


def described(kind: Any, method: str) -> dict[str, object]:
    _, *parameters = inspect.signature(getattr(kind, method)).parameters.values()
    required = ["" if p.name == "triple" else 1 for p in parameters if p.default is p.empty]
    logs = {"": log(kind, method, list(required))}
    if parameters and isinstance(default := parameters[0].default, bool):
        logs[f"{parameters[0].name}={str(not default).lower()}"] = log(kind, method, [not default])
    spelt = [p.name if p.default is p.empty else f"{p.name}={json.dumps(p.default)}" for p in parameters]
    return {"signature": "; ".join(spelt), "logs": logs}


def added(kind: Any) -> dict[str, object]:
    return {name: described(kind, name) for name in dir(kind) if name.startswith("add_")}


if __name__ == "__main__":
    SAMPLE = sys.stdin.read()
    if LEGACY:
        # Some passes abort unless another has registered the analyses that they require.
        llvm.create_pass_manager_builder().populate(llvm.ModulePassManager())
    names = [name for name in dir(llvm) if "passmanager" in name.lower().replace("_", "")]
    with suppress(RuntimeError):  # later versions keep the function, only to raise this
        llvm.initialize()
        names.append("initialize")
    if tuning := getattr(llvm, "PipelineTuningOptions", None):
        names += [f"PipelineTuningOptions({name})" for name in inspect.signature(tuning).parameters]
    answer = {
        "minor": int(importlib.import_module("llvmlite").__version__.split(".")[1]),
        "llvm": llvm.llvm_version_info[0],
        "names": names,
        "empty": log(llvm.ModulePassManager, "", []) if LEGACY else None,
        "module": added(llvm.ModulePassManager),
        "function": {} if LEGACY else added(llvm.FunctionPassManager),
    }
    json.dump(answer, sys.stdout)
