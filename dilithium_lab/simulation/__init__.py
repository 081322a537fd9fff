"""Real signatures in bulk: seeded chunks, tallies that merge exactly, executors and the store."""

from dilithium_lab.results.statistics import Estimate
from dilithium_lab.simulation.chunks import Interrupted
from dilithium_lab.simulation.counting import simulate
from dilithium_lab.simulation.result import Simulation

__all__ = ["Estimate", "Interrupted", "Simulation", "simulate"]
