"""Putting the cases to a program: an ACVP prompt on its stdin, and the response on its stdout."""

import contextlib
import os
import signal
import subprocess
import tempfile
from typing import BinaryIO

from dilithium_lab.conformance.cases import MOST_TIMEOUTS, Answer, Answers, NoAnswer
from dilithium_lab.conformance.exchange import Exam, Question
from dilithium_lab.formats import acvp, acvp_files, files

_LAST_WORDS = 200  # bytes of stderr
_LEFT_OUT = NoAnswer("absent", "left out after the program failed")


def _wait(words: list[str], streams: list[BinaryIO], timeout: float | None) -> int | None:
    """The exit status, or None after a timeout. A timeout or Ctrl-C ends its children too."""
    stdin, stdout, stderr = streams
    process = subprocess.Popen(words, stdin=stdin, stdout=stdout, stderr=stderr, process_group=0)
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _last_line(stream: BinaryIO) -> str:
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - _LAST_WORDS))
    lines = stream.read().decode(errors="replace").strip().splitlines()
    return f": {lines[-1]}" if lines else ""


class Program:
    """The runs of one program for one operation."""

    def __init__(self, words: list[str], exam: Exam, timeout: float | None) -> None:
        self._words, self._exam, self._timeout = words, exam, timeout

    def _run(self, questions: list[Question]) -> list[Answer | NoAnswer] | NoAnswer:
        with contextlib.ExitStack() as stack:
            streams: list[BinaryIO] = [
                stack.enter_context(tempfile.TemporaryFile()) for _ in range(3)
            ]
            stdin, stdout, stderr = streams
            stdin.write(acvp.to_bytes(self._exam.documents(questions)["prompt"]))
            stdin.seek(0)
            if (status := _wait(self._words, streams, self._timeout)) is None:
                return NoAnswer("timeout", f"no answer within {self._timeout:g} s")
            if status < 0 or status > 128:  # as a shell reports a signal
                name = (
                    signal.strsignal(abs(status) % 128) if abs(status) % 128 < signal.NSIG else None
                )
                return NoAnswer("crash", f"the program died ({name or status}){_last_line(stderr)}")
            if status:
                return NoAnswer("error", f"the program exited with {status}{_last_line(stderr)}")
            stdout.seek(0)
            try:
                content = files.read_limited(stdout, acvp_files.MAX_BYTES)
                return self._exam.read(acvp_files.from_bytes(content, "the response"), questions)
            except acvp_files.NoCasesError as error:
                return NoAnswer("absent", f"in the response, {error}")
            except ValueError as error:
                return NoAnswer("crash", f"the program's output is no response: {error}")

    def _one_by_one(self, questions: list[Question], failure: NoAnswer) -> list[Answer | NoAnswer]:
        """Up to the first case that breaks the program on its own."""
        answers: list[Answer | NoAnswer] = []
        for question in questions:
            result = self._run([question]) if len(questions) > 1 else failure
            if isinstance(result, NoAnswer):
                return [*answers, result, *[_LEFT_OUT] * (len(questions) - len(answers) - 1)]
            answers += result
        return _with_unexplained(answers, failure)

    def ask(self) -> Answers:
        """One run for all cases. If that fails, smaller runs find the cases that break it."""
        exam = self._exam
        if not isinstance(failure := self._run(exam.questions), NoAnswer):
            return exam.by_kind(failure)
        answers: list[Answer | NoAnswer] = []
        explained, timeouts = False, 0
        for kind in exam.kinds:
            questions = [question for question in exam.questions if question.kind is kind]
            if timeouts >= MOST_TIMEOUTS or (answers and isinstance(answers[0], NoAnswer)):
                answers += [_LEFT_OUT] * len(questions)
                continue
            if isinstance(result := self._run(questions), NoAnswer):
                explained |= result.how == failure.how or not kind.optional
                result = self._one_by_one(questions, result)
                timeouts += any(isinstance(a, NoAnswer) and a.how == "timeout" for a in result)
            answers += result
        return exam.by_kind(answers if explained else _with_unexplained(answers, failure))


def _with_unexplained(
    answers: list[Answer | NoAnswer], failure: NoAnswer
) -> list[Answer | NoAnswer]:
    """A run failed whose parts do not. Unless it was only slow, that fails its last case."""
    if failure.how == "timeout":
        return answers
    return [*answers[:-1], NoAnswer("crash", f"only in one run with other cases, {failure.detail}")]
