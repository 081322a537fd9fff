"""`dilithium-lab memory`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands._firmware import KernelsOption, MatrixOption
from dilithium_lab.cli.options import option

if TYPE_CHECKING:
    from dilithium_lab.microcontroller import Footprint

_ALL = "all"


def _parse_size(typed: str | int) -> int:
    """Bytes, or KiB with a suffix.

    >>> [_parse_size(text) for text in ("8192", "8K", "8 KiB", "3.5kb")]
    [8192, 8192, 8192, 3584]
    """
    if kib := re.fullmatch(r"\s*(\d{1,6}(?:\.\d{1,6})?)\s*k(?:i?b)?\s*", str(typed), re.IGNORECASE):
        return round(float(kib[1]) * 1024)
    return options.parse_whole(typed)


def command(
    scheme: options.SchemeArgument,
    target: Annotated[
        str, option("--target", "CORE", "cortex-m4, -m3, -m0 or -m33, or rv32imac.")
    ] = "cortex-m4",
    strategy: Annotated[
        str,
        option(
            "--strategy",
            "STRATEGY",
            "A preset and/or fields, as in low-memory,product=kronecker; or `all`.",
        ),
    ] = "low-memory",
    scenario: Annotated[int, options.SCENARIO] = 1,
    kernels: KernelsOption = None,
    matrix: MatrixOption = "stream",
    from_seed: Annotated[
        bool, typer.Option("--from-seed", help="Sign from the 32-byte seed, with no private key.")
    ] = False,
    optimization: Annotated[str, option("--optimization", "LEVEL", "Os, O2 or O3.")] = "Os",
    fence: Annotated[
        int | None,
        option("--fence", "BYTES", "Fault past this much RAM, as 8K.", parser=_parse_size),
    ] = None,
    keep_elf: Annotated[
        Path | None,
        options.place_option(
            "--keep-elf", "FILE", "Keep the firmware, and print the qemu command."
        ),
    ] = None,
    force: options.ForceOption = False,
    n: Annotated[
        int | None,
        options.count_option(
            "-n", "--signatures", help="Take the mean counts from host signatures, not the model."
        ),
    ] = None,
    seed: options.SeedOption = 0,
    settings: options.SetOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
) -> None:
    """Measure RAM, instructions, cycles and code size on an emulated microcontroller."""
    from dilithium_lab import microcontroller
    from dilithium_lab._names import normalise

    chosen, every = options.chosen_scheme(scheme, settings), normalise(strategy) == _ALL
    if keep_elf:
        _check_elf_path(keep_elf, force, every)
    names = [strategy]
    if every:
        streaming = from_seed or normalise(matrix) != "stream"
        names = microcontroller.runnable_presets(chosen, target, scenario, streaming=streaming)
    try:
        results = microcontroller.footprints(
            [(chosen, name) for name in names],
            target=target,
            scenario=scenario,
            optimization=optimization,
            fence_bytes=fence,
            signatures=n,
            seed=seed or 0,
            kernels=kernels,
            matrix=matrix,
            from_seed=from_seed,
        )
    except microcontroller.EmulationError as error:
        if keep_elf:
            output.note(f"repeat with: {error.firmware.save(keep_elf)}")
        output.fail(str(error))

    if every:
        _print_many(results, format)
    else:
        _print_one(results[0], format, results[0].firmware.save(keep_elf) if keep_elf else None)
    if plot:
        output.save_plot(results[0].plot(*results[1:]), plot)


def _check_elf_path(path: Path, force: bool, every: bool) -> None:
    if every:
        raise ValueError("--keep-elf keeps the firmware of one strategy, not of all")
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {str(path.parent)!r}")
    if path.is_dir():
        raise ValueError(f"--keep-elf needs the name of a file, and {str(path)!r} is a folder")
    if path.exists() and not force:
        raise ValueError(f"{str(path)!r} exists; give --force to replace it")


def _rows(result: "Footprint") -> list[dict[str, Any]]:
    about = {name: getattr(result, name) for name in ("scheme", "strategy", "target", "scenario")}
    built = {name: getattr(result, name) for name in ("code_bytes", "kernels", "matrix")}
    return [about | row | built for row in result.rows()]


def _print_one(result: "Footprint", format: options.Format, repeat: str | None) -> None:
    if format is options.Format.table:
        signing = result.signing
        output.print_table(result.rows(), title=result._caption())
        output.say(
            f"\ncode: {result.code_bytes:,} bytes, and {result.symmetric_code_bytes:,} "
            "for the Keccak permutation and any AES"
            + (f"; the matrix takes {result.matrix_bytes:,} more" if result.matrix_bytes else "")
        )
        output.say(f"sign: a mean; {signing.method}")
        output.say(f"cycles: {result.cycle_model}")
        output.say(
            f"The keys, {signing.emulated_signatures} signatures and both verdicts equal the "
            "host's. RAM leaves out keys, message and signature"
            + (", and the pool." if result.scenario == 3 else ".")
        )
    else:
        kept = {"qemu_command": repeat} if repeat else {}
        output.emit(result.to_dict() | kept, format, rows=_rows(result))
    if repeat:
        (output.say if format is options.Format.table else output.note)(f"repeat with: {repeat}")


def _print_many(results: list["Footprint"], format: options.Format) -> None:
    if format is not options.Format.table:
        rows = [row for result in results for row in _rows(result)]
        output.emit([result.to_dict() for result in results], format, rows=rows)
        return
    table = [
        {"strategy": result.strategy}
        | {f"{row['operation']} RAM": row["ram_bytes"] for row in result.rows()}
        | {f"{row['operation']} instructions": row["instructions"] for row in result.rows()}
        | {"sign standard error": round(result.signing.standard_error)}
        | {f"{row['operation']} cycles": row["cycles"] for row in result.rows()}
        for result in results
    ]
    output.print_table(table, title=f"{results[0].scheme}: {results[0]._where()}; RAM in bytes")
    output.say(f"\ncycles: {results[0].cycle_model}")
