"""Whether other programs kept the machine too busy for a timing to be judged."""

import os
from pathlib import Path

# Beyond these, ratios move by more than their limits. Cores share caches, and often their units.
_MOST_TAKEN = 0.2  # of all the machine's cores
_MOST_DISTURBED = 0.05  # of the batches
_STAT = Path("/proc/stat")


def _clocks() -> tuple[float, float]:
    """The seconds of all cores since the start, and those that others took. Only Linux tells."""
    try:
        words = _STAT.read_text("ascii").split(maxsplit=9)[1:9]
    except OSError:
        return 0, 0
    seconds = [int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in words]
    idle, ours = sum(seconds[3:5]), sum(os.times()[:4])
    return sum(seconds), sum(seconds) - idle - ours


class Load:
    """Watches the machine from the moment that it is made."""

    def __init__(self) -> None:
        self._total, self._others = _clocks()

    def complaint(self, disturbed: float = 0.0) -> str:
        """For `Finding.busy`. `disturbed` is the share of batches that lost the CPU."""
        total, others = _clocks()
        taken = (others - self._others) / max(total - self._total, 0.5)  # the clocks are coarse
        if taken > _MOST_TAKEN:
            return f"The machine was too busy: other programs took {taken:.0%} of its cores."
        if disturbed > _MOST_DISTURBED:
            return f"The machine was too busy: {disturbed:.0%} of the batches lost the CPU."
        return ""
