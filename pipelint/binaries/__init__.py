"""All that runs a real binary."""
