"""What the figure of an artifact is drawn from."""

from collections.abc import Mapping

import pandas as pd

Frames = Mapping[str, pd.DataFrame]  # its tables and curves, by name


def first_table(frames: Frames) -> pd.DataFrame:
    """The artifact's main table."""
    return next(iter(frames.values()))
