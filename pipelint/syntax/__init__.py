"""Text to tree and back. Nothing here knows a pass or a release."""
