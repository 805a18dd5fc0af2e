"""Where a word stands in the files of a tree, whatever their language."""
