"""What a source comes to: the findings of `check`, and the revisions of `migrate` and `fmt`."""
