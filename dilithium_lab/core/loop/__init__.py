"""The values inside the signing loop, for batches, variants and traces."""
