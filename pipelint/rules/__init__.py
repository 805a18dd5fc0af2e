"""What is wrong with a command, and the rewrite that mends it. Each other module here is one rule."""

from pipelint.rules.registry import all_rules
from pipelint.rules.upgrade import migrate, reformat
from pipelint.rules.verdict import check, is_clean

__all__ = ["all_rules", "check", "is_clean", "migrate", "reformat"]
