"""The memory that signing takes, as the C core asks for it. The stack is not included."""

from dilithium_lab.core.binding.native import lib
from dilithium_lab.core.choices.configuration import Configuration


def key_bytes(config: Configuration) -> int:
    """The expanded key. A streaming strategy has none."""
    return int(lib.dl_footprint_key(config.c))


def workspace_bytes(config: Configuration) -> int:
    """The workspace for one signature."""
    return int(lib.dl_footprint_workspace(config.c))
