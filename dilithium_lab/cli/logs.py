"""Showing what the package logs. Few commands need it, and `logging` is slow to load."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def logged() -> Iterator[None]:
    """In the block, messages from INFO up go to stderr."""
    logger, handler = logging.getLogger("dilithium_lab"), logging.StreamHandler()
    with ExitStack() as undo:
        undo.callback(logger.setLevel, logger.level)
        undo.callback(logger.removeHandler, handler)
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        yield
