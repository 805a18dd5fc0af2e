"""Settings, finding files, running hosts and rules over them, and writing them back."""
