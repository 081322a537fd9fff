"""Sweeps that are described in a file, survive interruption, and run on threads or a cluster."""

from dilithium_lab.studies.results import StudyResults, load_results
from dilithium_lab.studies.runner import run_study

__all__ = ["StudyResults", "load_results", "run_study"]
