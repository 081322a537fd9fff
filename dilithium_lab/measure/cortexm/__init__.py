"""RAM, instructions and code size on an emulated Cortex-M4, M3 or M0.

The portable C sources are cross-compiled and run under qemu. It counts instructions, which are
not cycles: loads, branches and long multiplications take several cycles each on a real core.
"""

from dilithium_lab.measure.cortexm.emulation import EmulationError, FenceFault
from dilithium_lab.measure.cortexm.measuring import (
    footprint,
    footprints,
    runnable_presets,
    signing_cost,
)
from dilithium_lab.measure.cortexm.results import Footprint, SigningCost, Usage
from dilithium_lab.measure.cortexm.toolchain import Firmware, missing_tools

__all__ = [
    "EmulationError",
    "FenceFault",
    "Firmware",
    "Footprint",
    "SigningCost",
    "Usage",
    "footprint",
    "footprints",
    "missing_tools",
    "runnable_presets",
    "signing_cost",
]
