"""Showing what the package logs. Few commands need it, and `logging` is slow to load."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from dilithium_lab.cli.output import note


class _Notes(logging.Handler):
    """Finds stderr anew for each line, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


@contextmanager
def logged() -> Iterator[None]:
    """In the block, messages from INFO up go to stderr."""
    logger, handler = logging.getLogger("dilithium_lab"), _Notes()
    with ExitStack() as undo:
        undo.callback(logger.setLevel, logger.level)
        undo.callback(logger.removeHandler, handler)
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        yield
