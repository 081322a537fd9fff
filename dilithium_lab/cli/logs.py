"""Showing what the package logs. Few commands need it, and `logging` is slow to load."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from dilithium_lab.cli.output import note


@contextmanager
def logged() -> Iterator[None]:
    """In the block, messages from INFO up go to stderr as notes, so they stay text."""
    logger, handler = logging.getLogger("dilithium_lab"), logging.Handler()
    vars(handler)["emit"] = lambda record: note(handler.format(record))
    with ExitStack() as undo:
        undo.callback(logger.setLevel, logger.level)
        undo.callback(logger.removeHandler, handler)
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        yield
