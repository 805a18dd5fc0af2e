"""What the TableGen, C++ and build files of a project declare for MLIR."""
