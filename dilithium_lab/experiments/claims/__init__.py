"""Judging a paper's claims: its numbers, our findings, and the verdict on each."""
