"""`dilithium-lab memory`."""

from pathlib import Path
from typing import Annotated, Any

from dilithium_lab.cli import options, output
from dilithium_lab.cli.options import option
from dilithium_lab.results.base import Listing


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
    scenario: options.ScenarioOption = 1,
    kernels: options.KernelsOption = None,
    matrix: options.MatrixOption = "stream",
    from_seed: options.FromSeedOption = False,
    optimization: Annotated[str, option("--optimization", "LEVEL", "Os, O2 or O3.")] = "Os",
    fence: Annotated[
        str | None, option("--fence", "SIZE", "Fault past this much RAM, as 8K.")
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
    from dilithium_lab._names import normalise
    from dilithium_lab.formats import files
    from dilithium_lab.microcontroller.emulation import EmulationError
    from dilithium_lab.microcontroller.job import runnable_presets
    from dilithium_lab.microcontroller.measuring import footprints
    from dilithium_lab.microcontroller.results import side_by_side
    from dilithium_lab.planning.inputs import size

    chosen, every = options.chosen_scheme(scheme, settings), normalise(strategy) == "all"
    if keep_elf:
        if every or (keep_elf.exists() and not keep_elf.is_file()):
            raise ValueError("--keep-elf keeps the firmware of one strategy, in an ordinary file")
        files.check_writable(keep_elf, overwrite=force)
    how: dict[str, Any] = {"target": target, "optimization": optimization, "kernels": kernels}
    how |= {"scenario": scenario, "matrix": matrix, "from_seed": from_seed}
    how |= {"fence_bytes": None if fence is None else size(fence, "--fence"), "seed": seed or 0}
    names = runnable_presets(chosen, **how) if every else [strategy]
    try:
        cases = [(chosen, name) for name in names]
        results = footprints(cases, signatures=n, **how)
    except EmulationError as error:
        if keep_elf:
            output.note(f"repeat with: {error.firmware.save(keep_elf)}")
        output.fail(str(error))

    shown = side_by_side(results) if every else results[0]
    if keep_elf:
        repeat = results[0].firmware.save(keep_elf)
        output.note(f"repeat with: {repeat}")
        if format is options.Format.json:
            shown = Listing("", {}, data=shown.to_dict() | {"qemu_command": repeat})
    output.show(shown, format)
    if plot:
        output.save_plot(results[0].plot(*results[1:]), plot)
