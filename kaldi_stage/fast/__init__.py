"""The two published networks, rebuilt from their weights as graphs that run faster on a CPU."""
