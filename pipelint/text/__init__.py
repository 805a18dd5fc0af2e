"""Views of text inside text, quoting for each place, and the one writer."""
