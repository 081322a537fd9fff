"""The search for parameter sets within a user's limits."""
