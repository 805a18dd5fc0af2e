"""Where the evaluator stops. Past a limit a value is unknown, and a branch is never taken for dead."""

from collections.abc import Callable

MAX_DEPTH = 64
"""Calls, includes and scripts inside each other."""
DEEPEST_TEXT = 128
"""Texts that are run as code inside each other, as in `eval "eval ..."`."""
MOST_EXPANDING = 200
"""Late variables that are defined through each other."""
MAX_STEPS = 1500
"""Operations and assignments, one on the result of another. Each takes a few frames of Python's stack."""
LONGEST_CASCADE = 100
"""Arms of one `if` that are nested, since each takes frames of the stack too."""
LONGEST_PATH = 200
"""Conditions on the way to a statement that are followed. The outer ones are taken to hold."""
MAX_LENGTH = 100_000
"""Characters of a string that is put together. A list may have a tenth as many items."""
MOST_CASES = 64
"""Entries of a table that is read with an unknown key."""
MOST_TURNS = 1000
"""Turns of a loop over a known list, times those of the loops round it."""
MOST_POSTPONED = 32
"""Turns of the loops round a loop for which it is put off. Each puts the variables back when it runs."""
MOST_SEARCHED, MOST_KEPT = 1000, 100
"""Variables in sight of a call, and those that its computed names may mean. With more, it is not put off."""
LONGEST_PUT_OFF = MAX_STEPS // 2
"""Steps behind a value for which a call that needs it is still put off."""
MOST_FILES, FILES_KEPT = 32, 3
"""Source files of one kind in a loop. Of more than that, a few are kept and the rest is unknown."""
MOST_WHILE_TURNS = 64
"""Turns of a loop whose condition is known each time."""
MOST_CANDIDATES = 24
"""Classes whose method is taken for that of an object of an unknown class."""
MOST_SUBJECTS = 3
"""Copies of one text, from different ways, for which a call or a comprehension is run anew."""
MOST_COMBINATIONS = 32
"""Ways through a value's branches that are all tried. With more, each arm and each pair of arms is."""
FEW_COMBINATIONS = 4
"""The same, for a value in which no arm changes a flag or a name."""
MOST_WAYS = 128
"""Ways that are tried for one value, however many arms are left."""
MOST_REREADS = 8
"""Times that one statement runs text as code inside itself."""
LONGEST_FREE_TEXT = 10_000
"""Characters of code that are read even with no work left, so that each command is seen once."""
FIRST_WORK = 150_000
WORK_A_PART = 30
"""Steps that each statement and expression adds when it is first met, so that time grows with the input."""
FEWEST_PARTS = 50
"""What a file or a function counts for, however short it is."""


class Work:
    """The steps that are left. Without any, no call is entered and a value is worked out on one way only."""

    def __init__(self) -> None:
        self.left = FIRST_WORK
        self.has_run_out = False  # at any time, so that some may have been left undone
        self._grants: list[Callable[[], int]] = []

    def grant(self, parts: Callable[[], int]) -> None:
        """They are counted only if they are needed, and most never are."""
        self._grants.append(parts)

    @property
    def is_spent(self) -> bool:
        while self.left <= 0 and self._grants:
            self.left = WORK_A_PART * max(self._grants.pop()(), FEWEST_PARTS)
        self.has_run_out |= self.left <= 0
        return self.left <= 0
