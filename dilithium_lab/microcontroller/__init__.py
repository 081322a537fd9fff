"""RAM, instructions, cycles and code size on an emulated Cortex-M or RV32 core.

The C sources are cross-compiled and run under qemu. It counts instructions. Cycles are modelled
from those, by a rule for each core.
"""
