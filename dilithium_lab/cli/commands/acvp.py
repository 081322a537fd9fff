"""`dilithium-lab acvp`."""

from typing import Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.options import option


def command(
    prompt: Annotated[
        str,
        typer.Argument(metavar="PROMPT", help="A prompt or internal projection, plain or gzipped."),
    ],
    expected: Annotated[
        str | None, option("--expected", "FILE", "Expected results, or your own response.")
    ] = None,
    out: Annotated[str | None, option("--out -o", "FILE", "Write our response here.")] = None,
    force: options.ForceOption = False,
    strategy: options.StrategyOption = "fastest",
    backend: options.BackendOption = None,
    format: options.FormatOption = options.Format.table,
) -> None:
    """Answer or check NIST's ACVP files for ML-DSA.

    A prompt alone gets its response, as JSON. With --expected, or for an internal projection,
    every case is checked. With --out -, the response is printed in place of the check.
    """
    from dilithium_lab.formats import acvp, acvp_files, files
    from dilithium_lab.formats.engine import Engine, report

    engine = Engine.of(strategy, backend)
    files.check_one_pipe(prompt, expected)
    if out is not None:
        files.check_distinct(out, prompt, expected)
        files.check_writable(out, overwrite=force)
    questions = acvp_files.read(prompt)
    known = questions if acvp.holds_answers(questions) else None
    if expected is not None:
        known = acvp_files.read(expected)
    answers = acvp.answer(questions, engine)
    mode = acvp.mode_of(questions)
    failures = acvp.compare(questions, answers, known) if known else []

    if out is not None or known is None:
        response = acvp.to_bytes(acvp.response(questions, answers))
        files.write(out or files.PIPE, response, overwrite=force, private=mode == "keyGen")
        output.note(f"answered {len(answers)} {mode} cases on {engine.backend}")
    if known is None:
        return
    if unasked := len(known.cases.keys() - answers.keys()):
        output.note(f"{unasked} answers in {known.source} are for cases that the prompt lacks")
    if not files.is_pipe(out):
        counts = {"passed": len(answers) - len(failures), "failed": len(failures)}
        output.show(report({"mode": mode, "backend": engine.backend, **counts}, failures), format)
    if failures:
        output.fail()
