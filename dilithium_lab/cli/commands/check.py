"""`dilithium-lab check`."""

from typing import Annotated

import typer

from dilithium_lab._names import choose_each
from dilithium_lab.cli import options, output
from dilithium_lab.cli.options import option

_LACKS = "What it cannot do: expanded-key, rnd, deterministic, context, long-message, non-acvp."


def command(
    scheme: Annotated[
        str, typer.Argument(metavar="SCHEME", help="ML-DSA-44, ML-DSA-65 or ML-DSA-87.")
    ],
    program: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- PROGRAM...]", help="Your program, and its arguments."),
    ] = None,
    only: Annotated[
        list[str] | None, option("--only", "keygen,sign,verify", "Test only these operations.")
    ] = None,
    interface: Annotated[
        str, option("--interface", "NAME", "pure, internal, mu, or a pre-hash such as SHA2-512.")
    ] = "pure",
    lacks: Annotated[list[str] | None, option("--lacks", "LACK,...", _LACKS)] = None,
    out: Annotated[
        str | None,
        option("--out -o", "FOLDER|NAME.h", "Write the suite as ACVP files, or as a C table."),
    ] = None,
    responses: Annotated[
        list[str] | None, option("--response", "FILE", "Grade a response to those. Repeatable.")
    ] = None,
    size: Annotated[int, option("--size", "N", "Random inputs.", parser=options.parse_whole)] = 20,
    seed: options.SeedOption = None,
    timeout: Annotated[float, option("--timeout", "SECONDS", "For each run of the program.")] = 30,
    force: options.ForceOption = False,
    format: options.FormatOption = options.Format.table,
) -> None:
    """Test another implementation of ML-DSA, and name its likely fault.

    PROGRAM gets an ACVP prompt (keyGen, sigGen or sigVer) on standard input, and prints the
    response. For a device that is tested offline, write the prompts with --out, and grade its
    answers with --response; or build NAME.h into it. Exits 0 only if every case was answered,
    and rightly.
    """
    from dilithium_lab.conformance import c_table, exchange
    from dilithium_lab.conformance.cases import OPERATIONS
    from dilithium_lab.conformance.check import checked_timeout
    from dilithium_lab.conformance.library import Library
    from dilithium_lab.conformance.programs import Program
    from dilithium_lab.conformance.report import CheckReport
    from dilithium_lab.conformance.suite import Suite
    from dilithium_lab.formats import files

    if [bool(program), out is not None, bool(responses)].count(True) != 1:
        raise ValueError("give one of: a program after --, --out, or --response")
    library, seed = Library.of(options.chosen_scheme(scheme), interface, lacks), seed or 0
    named = choose_each(only or (), OPERATIONS, "operation")
    given = exchange.read_responses(responses or [])
    if given and named and set(named) != set(given):
        raise ValueError(f"the responses are for {', '.join(given)}; --only names others")
    suite = Suite(library, given or named or OPERATIONS, size, seed)
    if out is not None:
        write = c_table.write if out.lower().endswith(".h") else exchange.write
        for path in write(suite, out, overwrite=force):
            output.note(f"wrote {path}")
        return
    answers = {}
    for name in suite.kinds:
        exam = exchange.Exam(suite, name)
        if program:
            answers[name] = Program(program, exam, checked_timeout(timeout)).ask()
        else:
            with files.blaming(given[name].source):
                answers[name] = exam.read(given[name], exam.questions)
    output.show(report := CheckReport.of(suite, answers), format)
    if not report.ok:
        output.fail()
