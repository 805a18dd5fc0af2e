"""Which evaluated calls are the commands of a tool, or pipelines."""
