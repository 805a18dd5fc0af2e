"""The port of a project's own passes, and of the libraries that bring them into opt and clang."""
