import io
import sys
from types import SimpleNamespace

from dilithium_lab import _progress
from dilithium_lab._progress import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_nothing_is_printed_off_a_terminal(capsys):
    with progress(10, "Signing") as advance:
        advance(10)
    assert capsys.readouterr() == ("", "")


def test_a_terminal_gets_nested_bars_on_stderr_with_labels_as_text(monkeypatch, capsys):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress(4, "[/outer]") as advance:
        advance(3)
        with progress(None, "inner"), progress(1, "silent", show=False):
            pass
    shown = terminal.getvalue()
    assert all(text in shown for text in ("[/outer]", "75%", "inner"))
    assert "silent" not in shown
    assert capsys.readouterr().out == ""


def test_a_notebook_gets_one_line_that_is_cleared(monkeypatch):
    lines = []

    def show(bundle, raw):
        lines.append(bundle["text/plain"])

    handle = SimpleNamespace(display=show, update=show)
    monkeypatch.setattr("IPython.display.DisplayHandle", lambda: handle)
    monkeypatch.setattr("IPython.get_ipython", lambda: SimpleNamespace(kernel=object()))
    monkeypatch.setattr(_progress, "_NOTEBOOK_INTERVAL", 0)
    with progress(4000, "Signing") as advance:
        advance(1000)
    assert lines == ["Signing: 1,000 of 4,000 (25%)", ""]
