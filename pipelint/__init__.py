"""Check, format and migrate LLVM and MLIR pass pipelines."""

__version__ = "0.1.0"
