"""What the scripts in `tools/` ask of real headers and binaries. The package itself needs none of it."""
