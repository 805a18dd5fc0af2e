"""One plan for every command that edits files: which fixes can be made, and which of them are safe."""
