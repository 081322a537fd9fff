"""The entry point. It imports next to nothing, so that Ctrl-C is quiet while the rest loads."""

import gc
import signal
import sys
from collections.abc import Sequence

INTERRUPTED = 130  # as a shell reports death by SIGINT


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    owns_process = arguments is None
    try:
        if owns_process:
            gc.set_threshold(100_000)  # Loading libraries makes many objects, and little garbage.
        if owns_process and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, interrupt)
        from dilithium_lab.cli.app import run

        run(list(sys.argv[1:] if arguments is None else arguments))
    except (KeyboardInterrupt, Exception) as error:
        # An extension module that is interrupted while it loads raises an error of its own.
        if not (interrupted or isinstance(error, KeyboardInterrupt)):
            raise
        sys.exit(INTERRUPTED)
    finally:
        if owns_process:
            gc.freeze()  # Or Python would search all of pandas and matplotlib for garbage at exit.
