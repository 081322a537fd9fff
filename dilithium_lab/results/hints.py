"""Types of the slow libraries, for annotations alone. Importing them from here loads neither."""

from typing import TYPE_CHECKING, Any

__all__ = ["Axes", "DataFrame", "Figure"]

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame
else:
    Axes = DataFrame = Figure = Any
