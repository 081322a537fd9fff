"""The published experiments: a module for each paper, a function for each table or figure."""
