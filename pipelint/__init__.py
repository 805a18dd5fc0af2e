"""Check, format and migrate LLVM and MLIR pass pipelines."""
