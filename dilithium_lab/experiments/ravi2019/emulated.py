"""Tables 4 and 5: the variants on an emulated Cortex-M4."""

from dilithium_lab.experiments.lab import Lab
from dilithium_lab.report.findings import NotRun, Result


def table4(lab: Lab) -> Result:
    """Instructions for a mean signature."""
    raise NotRun("the emulator is not in this build")


def table5(lab: Lab) -> Result:
    """Code size."""
    raise NotRun("the emulator is not in this build")
