"""Recording from the home page."""
