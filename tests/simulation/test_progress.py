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
    monkeypatch.setattr(_progress, "_DELAY", 0)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress(4, "[/outer]") as advance:
        advance(3)
        with progress(None, "inner"), progress(1, "silent", show=False):
            pass
    shown = terminal.getvalue()
    assert all(text in shown for text in ("[/outer]", "0/4", "inner"))
    assert "silent" not in shown
    assert capsys.readouterr().out == ""


def test_a_notebook_gets_one_line_that_is_cleared(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", SimpleNamespace())
    monkeypatch.setattr(_progress, "_DELAY", 0)
    with progress(4000, "Signing"), progress(1, "inner\x1b[2J"):
        pass
    shown = capsys.readouterr().err
    assert "Signing" in shown
    assert not {"\n", "\x1b"} & set(shown)
    assert shown.endswith(" \r")
