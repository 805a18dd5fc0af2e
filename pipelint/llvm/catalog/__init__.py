"""What each release knows, as data."""
