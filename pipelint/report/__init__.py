"""Findings, diffs and manual pages as the text that a person or another program reads."""
