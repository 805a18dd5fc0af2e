"""The Parsimonious grammars, installed as `pipelint.grammars`."""
