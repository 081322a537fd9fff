"""Parameter sets, and what follows from their numbers alone."""
