"""Sweeps that are described in a file, survive interruption, and run on threads or a cluster."""
