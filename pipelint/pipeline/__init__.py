"""The tree that both dialects parse a pipeline into, and printing it as the fewest edits."""
