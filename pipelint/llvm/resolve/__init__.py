"""What a release builds from a tree, or why it refuses."""
