"""The C++ that registers a plugin's pass with the new pass manager."""

from pipelint.model import Level, Release

_MANAGERS = {"module": "Module", "cgscc": "CGSCC", "function": "Function", "loop": "Loop"}
_HEADER_MOVED = Release(22)


def entry_point(name: str, of_class: str, level: Level, release: Release) -> str:
    folder = "Plugins" if release >= _HEADER_MOVED else "Passes"
    return f"""\
#include "llvm/Passes/PassBuilder.h"
#include "llvm/{folder}/PassPlugin.h"

extern "C" LLVM_ATTRIBUTE_WEAK llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {{
  return {{LLVM_PLUGIN_API_VERSION, "{name}", "1", [](llvm::PassBuilder &PB) {{
    PB.registerPipelineParsingCallback(
        [](llvm::StringRef Name, llvm::{_MANAGERS[level]}PassManager &PM,
           llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {{
          if (Name != "{name}")
            return false;
          PM.addPass({of_class}());
          return true;
        }});
  }}}};
}}"""
