"""What the two dialects share: the protocol that they meet, rules, flags and catalog files."""
