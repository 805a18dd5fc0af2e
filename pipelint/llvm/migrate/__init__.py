"""From a command and two releases to the whole new command, or the reason why there is none."""
