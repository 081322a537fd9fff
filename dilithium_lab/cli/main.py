"""The entry point. It imports next to nothing, so that Ctrl-C is quiet while the rest loads."""

import gc
import sys
from collections.abc import Sequence

INTERRUPTED = 130  # as a shell reports death by SIGINT


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    if owns_process := arguments is None:
        gc.set_threshold(100_000)  # Loading libraries makes many objects, and little garbage.
    try:
        from dilithium_lab._partial import interrupts

        # An extension module that is interrupted while it loads raises an error of its own.
        with interrupts(put_off=False):
            from dilithium_lab.cli.app import run

            run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        if owns_process:
            gc.freeze()  # Or Python would search all of pandas and matplotlib for garbage at exit.
