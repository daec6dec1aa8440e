"""What identifies somebody in a text: the names on a list, and what the list lacks."""
