"""Timing contenders against each other on this machine, and `dl.compare`."""
