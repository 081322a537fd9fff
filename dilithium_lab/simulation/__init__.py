"""Real signatures in bulk: seeded chunks, tallies that merge exactly, executors and the store."""
