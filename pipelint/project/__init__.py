"""Settings, finding files, evaluating and judging them, and writing them back."""
