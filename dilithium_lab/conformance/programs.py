"""Putting the cases to a program: an ACVP prompt on its stdin, and the response on its stdout."""

import os
import signal
import time
from subprocess import Popen, TimeoutExpired
from tempfile import TemporaryFile
from typing import BinaryIO

from dilithium_lab.conformance.cases import Answer, Answers, NoAnswer
from dilithium_lab.conformance.exchange import Exam, Question
from dilithium_lab.formats import acvp, acvp_files, files

_LAST_WORDS = 200  # bytes of stderr
_LEFT_OUT = NoAnswer("skipped", "left out after the program failed")
_MOST_BREAKS = 3  # Each takes a dozen runs to find.
_PATIENCE = 4  # A run hangs if it takes so many times as long as a shorter one leads us to expect.


def _failure(status: int, stderr: BinaryIO) -> NoAnswer:
    """A shell reports a signal as 128 more than its number. A higher status, such as the 255 of
    exit(-1), is the program's own."""
    stderr.seek(max(0, stderr.seek(0, os.SEEK_END) - _LAST_WORDS))
    lines = stderr.read().decode(errors="replace").strip().splitlines()
    words = f": {lines[-1]}" if lines else ""
    if 0 < (number := -status if status < 0 else status - 128) < signal.NSIG:
        return NoAnswer("crash", f"the program died ({signal.strsignal(number)}){words}")
    return NoAnswer("error", f"the program exited with {status}{words}")


class Program:
    """The runs of one program for one operation."""

    def __init__(self, words: list[str], exam: Exam, timeout: float | None) -> None:
        self._words, self._exam, self._timeout = words, exam, timeout

    def _run(self, questions: list[Question]) -> Answers | NoAnswer:
        with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
            stdin.write(acvp.to_bytes(self._exam.documents(questions)["prompt"]))
            stdin.seek(0)
            run = Popen(self._words, stdin=stdin, stdout=stdout, stderr=stderr, process_group=0)
            try:
                if status := run.wait(self._timeout):
                    return _failure(status, stderr)
            except TimeoutExpired:
                return NoAnswer("timeout", f"no answer within {self._timeout:g} s")
            finally:
                if run.returncode is None:  # A timeout or Ctrl-C ends its children too.
                    os.killpg(run.pid, signal.SIGKILL)
                    run.wait()
            stdout.seek(0)
            try:
                content = files.read_limited(stdout, acvp_files.MAX_BYTES)
                return self._exam.read(acvp_files.from_bytes(content, "the response"), questions)
            except acvp_files.NoCasesError as error:
                return [NoAnswer("absent", f"in the response, {error}")] * len(questions)
            except ValueError as error:
                return NoAnswer("crash", f"the program's output is no response: {error}")

    def _timed(self, questions: list[Question]) -> tuple[Answers | NoAnswer, float]:
        began = time.monotonic()
        return self._run(questions), time.monotonic() - began

    def _until_it_breaks(self, questions: list[Question]) -> Answers:
        """The answers up to the first question at which one run breaks, found by bisection."""
        if not isinstance(failure := self._run(questions), NoAnswer):
            return failure
        good, start_up = self._timed(questions[:1]) if questions[1:] else (failure, 0)
        if isinstance(good, NoAnswer):
            return [good]
        bad = len(questions)
        while (middle := (len(good) + bad) // 2) > len(good):
            result, seconds = self._timed(questions[:middle])
            if isinstance(result, NoAnswer):
                bad, failure = middle, result
                continue
            good, expected = result, start_up + _PATIENCE * (seconds - start_up) * bad / middle
            if failure.how == "timeout" and self._timeout and expected > self._timeout:
                self._timeout *= _PATIENCE  # It may only be slow.
                return self._until_it_breaks(questions)
        if not isinstance(self._run([questions[len(good)]]), NoAnswer):
            detail = f"only as case {bad} of one run, {failure.detail}"
            failure = NoAnswer("timeout" if failure.how == "timeout" else "crash", detail)
        return [*good, failure]

    def ask(self) -> Answers:
        """One run for the usual cases, and one for those that it may answer with an error.

        After a run breaks, the next begins with the next kind. A hang ends the operation.
        """
        exam, breaks = self._exam, 0
        given = dict[acvp.Identity, Answer | NoAnswer]()
        for is_apart in (False, True):
            rest = [question for question in exam.questions if question.may_end_run == is_apart]
            while rest and breaks < _MOST_BREAKS:
                found = self._until_it_breaks(rest)
                given |= {q.identity: answer for q, answer in zip(rest, found, strict=False)}
                last, rest = rest[len(found) - 1], rest[len(found) :]
                how = found[-1].how if isinstance(found[-1], NoAnswer) else "absent"
                if how != "absent" and not (how == "error" and last.case.may_raise):
                    rest = [question for question in rest if question.kind is not last.kind]
                    is_final = how == "timeout" or last is exam.questions[0]
                    breaks += _MOST_BREAKS if is_final else 1
        return [given.get(question.identity, _LEFT_OUT) for question in exam.questions]
