"""The words of a command, read as its program reads them."""
