"""The rules for `mlir-opt`, its downstream tools and `PassManager.parse`."""
