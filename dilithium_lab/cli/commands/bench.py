"""`dilithium-lab bench`: timings of schemes, strategies, back ends, kernels and peers."""

from pathlib import Path
from typing import Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.options import option


def command(
    sections: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SECTION]...",
            help="targets, operations, peers, strategies, kernels, stages, lanes or attempts. "
            "Default: all.",
            show_default=False,
        ),
    ] = None,
    schemes: Annotated[
        list[str] | None,
        option("--scheme", "SCHEME", "Default: ML-DSA. Not for targets. Repeatable."),
    ] = None,
    strategies: Annotated[
        list[str] | None,
        option("--strategy", "STRATEGY", "Default: fastest, or all techniques. Repeatable."),
    ] = None,
    backends: Annotated[
        list[str] | None, option("--backend", "NAME", "Default: all that this CPU has. Repeatable.")
    ] = None,
    kernels: Annotated[
        list[str] | None,
        option("--kernel", "NAME", "Such as ntt. Implies the section kernels. Repeatable."),
    ] = None,
    n: Annotated[
        int, options.count_option("-n", help="Distinct messages for each contender.")
    ] = 4000,
    processes: Annotated[
        int, options.count_option("--processes", help="Fresh processes to share them among.")
    ] = 5,
    seed: options.SeedOption = None,
    format: options.FormatOption = options.Format.table,
    markdown: Annotated[
        Path | None,
        options.place_option("--markdown", "FILE", "Also write the tables as Markdown."),
    ] = None,
    plot: options.PlotOption = None,
) -> None:
    """Time schemes, strategies, back ends and kernels, beside the peers that are installed.

    targets: the main ratios, over the baseline and cryptography, and of Python and of threads.

    operations: the mean and percentiles of each operation in C, beside the baseline. A
    percentile needs ten samples beyond it.

    peers: the same from Python, beside cryptography and dilithium-py. A peer's wrong signature
    gives exit status 1.

    strategies: each technique's gain over reference, in deterministic signatures with the key's
    expansion.

    kernels: one call, with warm caches, on 256 coefficients. dot is a row of A y, aes is 768
    bytes, and x8 is eight states or hashes. prepare-s puts s1 and s2 in the form that a method
    needs, and multiply-s multiplies both by c.

    stages: the share of signing time, without intervals. expand is all before the loop, and
    includes any hashing done beside it; seed is the other hashing of the message, and the
    wiping.

    lanes: the share of Keccak's lanes that hold a job, counted. An attempt that runs beside the
    accepted one is a job.

    attempts: what one attempt costs in dl.attempts and in a variant, over its cost in simulate.

    strategies and kernels use half of -n, and stages and lanes a quarter. With a small -n, the
    set-up dominates the ratios for simulate and for two threads.
    """
    from dilithium_lab.bench import suite
    from dilithium_lab.bench.peers import PeerError
    from dilithium_lab.bench.settings import Settings
    from dilithium_lab.formats import files

    names = (schemes or (), strategies or (), backends or (), kernels or ())
    settings = Settings(*names, operations=n, processes=processes, seed=seed or 0)
    if markdown:
        files.check_writable(markdown, overwrite=True)
    try:
        report = suite.run([*(sections or ()), *(["kernels"] if kernels else ())], settings)
    except PeerError as error:
        output.fail(f"error: {error}")
    if markdown:
        files.write(markdown, report.to_markdown().encode(), overwrite=True)
        output.note(f"wrote {markdown}")
    output.show(report, format, plot)
