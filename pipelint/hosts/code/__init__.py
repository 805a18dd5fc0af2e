"""What the hosts for programming languages share: working out a string's value, and writing it back."""
