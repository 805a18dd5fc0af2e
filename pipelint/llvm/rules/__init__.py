"""The rules for `opt` and for LLVM pipelines. Each module here is one rule."""
