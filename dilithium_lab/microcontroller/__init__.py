"""RAM, instructions, cycles and code size on an emulated Cortex-M or RV32 core.

The C sources are cross-compiled and run under qemu. It counts instructions. Cycles are modelled
from those, by a rule for each core.
"""

from dilithium_lab.microcontroller.boards import missing_tools
from dilithium_lab.microcontroller.emulation import EmulationError, FenceFault
from dilithium_lab.microcontroller.job import runnable_presets
from dilithium_lab.microcontroller.measuring import footprint, footprints
from dilithium_lab.microcontroller.results import Footprint

__all__ = [
    "EmulationError",
    "FenceFault",
    "Footprint",
    "footprint",
    "footprints",
    "missing_tools",
    "runnable_presets",
]
