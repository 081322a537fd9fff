"""The suite as a C header with its own runner, for a device that has no JSON."""

import zlib
from pathlib import Path

import jinja2

from dilithium_lab.conformance.suite import Suite
from dilithium_lab.formats import files

_PIECE = 64  # bytes. Most cases differ from another in a few pieces, which are each stored once.


def write(suite: Suite, path: str, *, overwrite: bool) -> list[Path]:
    """Write the header, and return its path. templates/table.h.jinja says how it is used."""
    if suite.library.draws_rnd and "sign" in suite.kinds:
        raise ValueError(
            "a device cannot grade signatures whose rnd it draws itself: add --only keygen,verify, "
            "and test signing with --out FOLDER and --response"
        )
    pieces: dict[bytes, int] = {}
    starts: dict[bytes, int] = {}
    lists: list[int] = []

    def stored(data: bytes) -> tuple[int, int]:
        """Where the list of its pieces starts, and its length."""
        if data not in starts:
            starts[data] = len(lists)
            cut = (data[at : at + _PIECE] for at in range(0, len(data), _PIECE))
            lists.extend(pieces.setdefault(piece, len(pieces)) for piece in cut)
        return starts[data], len(data)

    kinds = [(name, kind) for name in suite.kinds for kind in suite.kinds[name]]
    rows = []
    for number, (_, kind) in enumerate(kinds):
        for case, call in ((c, call) for c in kind.cases for call in c.calls):
            answer = b"".join(call.expected) if isinstance(call.expected, tuple) else call.expected
            role = "PREPARES" if call is not case else "MUST_FAIL" if answer == b"" else "ANSWERS"
            expected = zlib.crc32(answer) if isinstance(answer, bytes) else int(answer)
            declining = call.declining_answer
            other = zlib.crc32(declining) if isinstance(declining, bytes) else 0
            rows.append((number, role, expected, other, list(map(stored, call.arguments.values()))))
    loader = jinja2.PackageLoader("dilithium_lab.conformance")
    environment = jinja2.Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    tables = {"kinds": kinds, "rows": rows, "pieces": pieces, "lists": lists, "piece": _PIECE}
    text = environment.get_template("table.h.jinja").render(suite=suite, **tables)
    files.write(path, text.encode(), overwrite=overwrite)
    return [Path(path)]
