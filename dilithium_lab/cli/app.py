"""The application: finds the commands, and turns errors into messages and exit codes."""

import contextlib
import functools
import importlib
import io
import os
import pkgutil
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, NoReturn, TextIO

import typer

from dilithium_lab._files import naming
from dilithium_lab._partial import keeping
from dilithium_lab._paths import missing_part
from dilithium_lab._text import may_be_secret, printable
from dilithium_lab._version import __version__, commit
from dilithium_lab.cli import commands
from dilithium_lab.cli.options import Format
from dilithium_lab.cli.output import CHECK_FAILED, note, show
from dilithium_lab.core.binding.errors import AttemptsExceeded

BAD_INPUT = 2
_PIECE = 12  # so many characters of a secret are hidden wherever they stand, however it is spelt
CLOSED_PIPE = 141  # as a shell reports death by SIGPIPE, which keeps 1 for checks that fail


def command_names() -> list[str]:
    """The commands, in alphabetical order."""
    modules = pkgutil.iter_modules(commands.__path__)
    return sorted(module.name for module in modules if not module.name.startswith("_"))


def _refuse(cause: str) -> NoReturn:
    note(f"error: {cause}")
    sys.exit(BAD_INPUT)


@contextlib.contextmanager
def _errors_as_messages() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            _flush()
    except BrokenPipeError:
        sys.exit(CLOSED_PIPE)
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (ValueError, TypeError) as error:
        _refuse(str(error))
    except AttemptsExceeded as error:
        note(f"error: {error}")
        sys.exit(CHECK_FAILED)
    except MemoryError:
        _refuse("not enough memory for this request")


def _guarded(command: Callable[..., None]) -> Callable[..., None]:
    """The command, which on Ctrl-C or a variant's error shows what had finished."""

    @functools.wraps(command)
    def guarded(**given: Any) -> None:
        def show_partial(partial: Any) -> None:
            if partial is not None:
                note("interrupted; this is what had finished")
                show(partial, given.get("format", Format.table))

        # Errors are handled here too, since typer would turn a closed pipe into the status 1.
        with _errors_as_messages(), keeping(show_partial):
            command(**given)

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
        known = commit()
        print(f"dilithium-lab {__version__}" + (known and f" (commit {known})"))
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
        app.command(name)(_guarded(module.command))
    return app


class _Results(io.FileIO):
    """Standard output."""

    def write(self, data: Any, /) -> int:
        with naming("standard output"):
            return super().write(data)


class _Remarks(io.FileIO):
    """Standard error. A remark that cannot be written must not change the exit status."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def _reopened(stream: TextIO, kind: type[io.FileIO]) -> TextIO:
    if not any(stream is own for own in (sys.__stdout__, sys.__stderr__)):
        return stream  # a caller's, as in a notebook
    stream.flush()
    # Buffered even under `python -u`, where the rest of a partial write is dropped in silence.
    binary = io.BufferedWriter(kind(stream.fileno(), "w", closefd=False))
    errors = "backslashreplace"  # A narrow locale must not lose a result.
    return io.TextIOWrapper(binary, stream.encoding, errors, line_buffering=True)


def _prepare_streams() -> None:
    # A stream that the caller closed, as with 2>&-, is None. print would then use stdout.
    if sys.stderr is None:
        sys.stderr = io.StringIO()
    sys.stderr = _reopened(sys.stderr, _Remarks)
    if sys.stdout is None:
        _refuse("standard output is closed")
    sys.stdout = _reopened(sys.stdout, _Results)


class _Discreet:
    """Standard error, less any argument that may be a secret. A usage error would quote it."""

    def __init__(self, stream: TextIO, secrets: list[str]) -> None:
        self._stream = stream
        forms = (form for word in secrets for form in (word, repr(word), printable(word)))
        self._pieces = {f[n : n + _PIECE] for f in forms for n in range(len(f) - _PIECE + 1)}

    def write(self, text: str) -> int:
        shown = list(text)
        for n in (n for n in range(len(text)) if text[n : n + _PIECE] in self._pieces):
            shown[n : n + _PIECE] = "\0" * _PIECE
        return self._stream.write(re.sub("\0+", "...", "".join(shown)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _show_warning(message: object, *_: object, **__: object) -> None:
    note(f"warning: {message}")


def run(arguments: list[str]) -> None:
    """Run the command that the arguments name, and exit with its status."""
    _prepare_streams()
    if any("PRIVATE KEY-----" in word for word in arguments):  # A usage error would quote it.
        _refuse("give the name of the key's file, or - for standard input, and not its content")
    secrets = [word for word in arguments if may_be_secret(missing_part(word))]
    stderr: Any = _Discreet(sys.stderr, secrets) if secrets else sys.stderr
    names = command_names()
    if arguments and arguments[0] in names:
        names = arguments[:1]
    app = build_app(names)
    with contextlib.redirect_stderr(stderr), _errors_as_messages(), warnings.catch_warnings():
        warnings.showwarning = _show_warning
        app(arguments, prog_name="dilithium-lab")
