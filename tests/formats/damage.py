"""Hypothesis strategies that damage a good file, and ways in which people save one."""

from hypothesis import strategies as st

SAVED_AS = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "no-last-newline": lambda text: text.rstrip(),
    "blank-lines": lambda text: b"\n\n" + text + b"\n\n",
    "trailing-spaces": lambda text: text.replace(b"\n", b" \t\n"),
    "indented": lambda text: b"    " + text.replace(b"\n", b"\n    "),
}


@st.composite
def damaged(draw, content):
    """The content with a stretch replaced or cut off. Headers are hit most often."""
    start = draw(st.integers(0, min(48, len(content))) | st.integers(0, len(content)))
    length = draw(st.integers(0, 4) | st.just(len(content)))
    filler = draw(st.binary(min_size=min(length, 4), max_size=4) | st.binary(max_size=8))
    return content[:start] + filler + content[start + length :]
