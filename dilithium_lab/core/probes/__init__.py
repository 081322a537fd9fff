"""Instruments in C: tallies, searches, samples, clocks and sizes."""
