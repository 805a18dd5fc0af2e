"""Sequences of legacy pass API calls: what they amount to, what a release lacks, and their rewrite."""
