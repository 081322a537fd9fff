"""Answers to users' own questions: deadlines, rare inputs, debugging and leakage."""
