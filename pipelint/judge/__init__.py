"""What is wrong with a command of either dialect, and the rewrite that mends it."""

from pipelint.judge.registry import all_rules
from pipelint.judge.upgrade import migrate, reformat
from pipelint.judge.verdict import check, is_clean

__all__ = ["all_rules", "check", "is_clean", "migrate", "reformat"]
