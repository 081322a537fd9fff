"""The entry point: finds the commands, and turns errors into messages and exit codes."""

import functools
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, NoReturn

import typer

from dilithium_lab.cli import commands
from dilithium_lab.cli.output import fail, note
from dilithium_lab.core.errors import AttemptsExceeded

BAD_INPUT = 2
# As a shell reports death by SIGINT and SIGPIPE, which keeps 1 for checks that fail.
INTERRUPTED = 130
CLOSED_PIPE = 141


def command_names() -> list[str]:
    """The commands, in alphabetical order."""
    modules = pkgutil.iter_modules(commands.__path__)
    return sorted(module.name for module in modules if not module.name.startswith("_"))


def _refuse(cause: str) -> NoReturn:
    note(f"error: {cause}")
    raise typer.Exit(BAD_INPUT)


def _without_tracebacks(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            try:
                command(**arguments)
            finally:
                _flush()
        except BrokenPipeError:
            raise typer.Exit(CLOSED_PIPE) from None
        except OSError as error:
            _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except (ValueError, TypeError) as error:
            _refuse(str(error))
        except AttemptsExceeded as error:
            fail(f"error: {error}")
        except MemoryError:
            _refuse("not enough memory for this request")

    return guarded


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"dilithium-lab {version('dilithium-lab')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A research and simulation toolkit for Dilithium / ML-DSA.

    Exits 0 on success, 1 when a check or verification fails, and 2 on bad input.
    """


def build_app(names: Iterable[str]) -> typer.Typer:
    """The application with the named commands."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # They can print local variables, which may hold keys.
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for name in names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        app.command(name)(_without_tracebacks(module.command))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A narrow locale must not lose a result.
    names = command_names()
    if arguments and arguments[0] in names:
        names = arguments[:1]
    try:
        build_app(names)(arguments, prog_name="dilithium-lab")
    except KeyboardInterrupt:  # While the commands load; after that typer does the same.
        sys.exit(INTERRUPTED)
