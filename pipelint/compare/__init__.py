"""What differs between two pipelines, or between two releases' readings of one."""
