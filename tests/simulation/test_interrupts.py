"""Ctrl-C at the worst moments."""

import signal
import subprocess
import sys
import threading
import time

import pytest

from dilithium_lab._partial import interrupts
from dilithium_lab.core.binding.parts import on_threads

# Presses Ctrl-C at the first, then the second, ... time that the main thread holds a lock of
# the threading module, until the work ends before that time comes.
WHILE_A_LOCK_IS_HELD = """
import itertools, signal, sys, threading
import dilithium_lab as dl

key = dl.scheme("ML-DSA-44").keygen()
{work}
for moment in itertools.count():
    times = itertools.count()

    def press(frame, event, _):
        is_held = event == "call" and frame.f_code is threading.Condition.__exit__.__code__
        if is_held and next(times) == moment:
            signal.raise_signal(signal.SIGINT)

    sys.setprofile(press)
    try:
        {work}
    except KeyboardInterrupt:
        continue
    sys.setprofile(None)
    assert next(times) <= moment, "a Ctrl-C was lost"
    print(moment)
    break
"""


@pytest.mark.parametrize(
    "work",
    [
        'dl.simulate("ML-DSA-44", signatures=100, workers=2)',
        'key.sign_many([b"m"] * 128, threads=2)',
    ],
)
def test_ctrl_c_leaves_no_thread_waiting_for_a_lock(work):
    words = [sys.executable, "-c", WHILE_A_LOCK_IS_HELD.format(work=work)]
    assert int(subprocess.check_output(words, timeout=60)) >= 8


def test_threads_begin_nothing_after_ctrl_c():
    begun = []

    def work(item):
        begun.append(item)
        if item == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        on_threads(work, list(range(1000)), 2)
    assert len(begun) < 1000


def test_a_program_s_own_handler_still_decides():
    pressed = []

    def own(*_):
        pressed.append(True)

    before = signal.signal(signal.SIGINT, own)
    try:
        with interrupts(put_off=True) as stops:
            signal.raise_signal(signal.SIGINT)
        assert (pressed, stops, signal.getsignal(signal.SIGINT)) == ([True], [], own)
    finally:
        signal.signal(signal.SIGINT, before)
