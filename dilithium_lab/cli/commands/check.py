"""`dilithium-lab check`."""

from typing import TYPE_CHECKING, Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.options import option

if TYPE_CHECKING:
    from dilithium_lab.conformance.library import Library
    from dilithium_lab.conformance.report import CheckReport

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
    from dilithium_lab._names import choose
    from dilithium_lab.conformance import c_table, exchange
    from dilithium_lab.conformance.cases import OPERATIONS
    from dilithium_lab.conformance.check import checked_timeout
    from dilithium_lab.conformance.library import Library
    from dilithium_lab.conformance.programs import Program
    from dilithium_lab.conformance.report import CheckReport
    from dilithium_lab.conformance.suite import Suite

    if [bool(program), out is not None, bool(responses)].count(True) != 1:
        raise ValueError("give one of: a program after --, --out FOLDER, or --response FILE")
    library, seed = Library.of(options.chosen_scheme(scheme), interface, lacks or ()), seed or 0
    named = [
        choose(name, OPERATIONS, "operation") for item in only or [] for name in item.split(",")
    ]
    if responses:
        _show(_graded(library, responses, named, size, seed), format)
        return
    suite = Suite.of(library, named or list(OPERATIONS), size, seed)
    if out is not None:
        write = c_table.write if out.lower().endswith(".h") else exchange.write
        for path in write(suite, out, overwrite=force):
            output.note(f"wrote {path}")
        return
    exams, limit = [exchange.Exam(suite, name) for name in suite.kinds], checked_timeout(timeout)
    answers = {exam.operation: Program(program or [], exam, limit).ask() for exam in exams}
    _show(CheckReport.of(suite, answers), format)


def _graded(
    library: "Library", paths: list[str], named: list[str], size: int, seed: int
) -> "CheckReport":
    from dilithium_lab.conformance import exchange
    from dilithium_lab.conformance.report import CheckReport
    from dilithium_lab.conformance.suite import Suite
    from dilithium_lab.formats import acvp_files, files

    files.check_one_pipe(*paths)
    responses = {exchange.operation_of(read): read for read in map(acvp_files.read, paths)}
    if len(responses) < len(paths):
        raise ValueError("two of the responses are for the same mode")
    if named and set(named) != set(responses):
        raise ValueError(f"the responses are for {', '.join(responses)}; --only names others")
    suite, answers = Suite.of(library, list(responses), size, seed), {}
    for operation, response in responses.items():
        exam = exchange.Exam(suite, operation)
        with files.blaming(response.source):
            answers[operation] = exam.by_kind(exam.read(response, exam.questions))
    return CheckReport.of(suite, answers)


def _show(report: "CheckReport", format: options.Format) -> None:
    output.show(report, format)
    if not report.ok:
        output.fail()
