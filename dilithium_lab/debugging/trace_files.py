"""A full trace as JSON, as numpy arrays, or as hex files for a hardware test bench."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from dilithium_lab._files import Output
from dilithium_lab.core.loop.trace import Trace
from dilithium_lab.core.loop.trace_values import FORMS, chosen_form
from dilithium_lab.formats import files

WORD_BITS = 24  # holds a coefficient in either form


def as_json(trace: Trace, form: str = FORMS[0]) -> str:
    """The document with a value to a line, which text tools can compare."""

    def text(item: Any, indent: str) -> str:
        inner = f"\n{indent}  "
        if isinstance(item, dict):
            members = (f'{inner}"{name}": {text(v, indent + "  ")}' for name, v in item.items())
            return f"{{{','.join(members)}\n{indent}}}"
        if item and isinstance(item, list) and isinstance(item[0], dict):
            return f"[{', '.join(text(member, indent) for member in item)}]"
        return json.dumps(item)

    return text(trace.to_dict(form), "") + "\n"


def _as_npz(trace: Trace, form: str) -> bytes:
    arrays: dict[str, Any] = {
        name: np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
        for name, value in trace.values(form).items()
    }
    np.savez_compressed(archive := io.BytesIO(), **arrays)
    return archive.getvalue()


def _as_hex(name: str, value: Any, form: str) -> bytes:
    """A word to a line, as Verilog's $readmemh takes them."""
    if isinstance(value, bytes):
        about, words = f"{len(value)} bytes", [f"{byte:02x}" for byte in value]
    else:
        shape = "".join(f"[{length}]" for length in np.shape(value))
        coding = "two's complement" if form == "centred" else "modulo q"
        about = f"{shape} {WORD_BITS}-bit words, {coding}" if shape else f"a {WORD_BITS}-bit word"
        words = [f"{word:06x}" for word in (np.ravel(value) % 2**WORD_BITS).tolist()]
    return "\n".join([f"// {name}: {about}", *words, ""]).encode()


def _is_hex_of_a_trace(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(200).startswith(f"// {path.stem}: ".encode())


def _write_hex(trace: Trace, folder: Path, form: str, overwrite: bool) -> None:
    contents = {
        folder / f"{name}.hex": _as_hex(name, value, form)
        for name, value in trace.values(form).items()
        if not isinstance(value, str)
    }
    outputs = [Output(path, content, private=True) for path, content in contents.items()]
    files.write_together(outputs, overwrite=overwrite)
    # The later attempts of an earlier, longer trace would pass for part of this one.
    for path in folder.glob("*.*.hex") if overwrite else ():
        if path not in contents and _is_hex_of_a_trace(path):
            path.unlink()


def save_trace(
    trace: Trace, path: files.PathLike, *, form: str = "centred", overwrite: bool = False
) -> None:
    """Write every value: to a .json or a .npz file, or else into a folder, as NAME.hex files.

    The path "-" is JSON on standard output.
    `form` is "centred" or "mod-q". The files give away the key, so only their owner can read them.
    Files that exist need `overwrite`, which also removes an earlier trace's surplus .hex files.
    """
    if not isinstance(trace, Trace):
        raise TypeError(f"trace must come from key.trace, not be a {type(trace).__name__}")
    target, form = Path(path), chosen_form(form)
    if (suffix := target.suffix.lower()) == ".json" or files.is_pipe(path):
        files.write(path, as_json(trace, form).encode(), overwrite=overwrite, private=True)
    elif suffix == ".npz":
        files.write(target, _as_npz(trace, form), overwrite=overwrite, private=True)
    elif suffix[1:].isalpha() and not target.is_dir():
        raise ValueError(f"{target} must end in .json or .npz, or name a folder for hex files")
    else:
        _write_hex(trace, files.make_folder(path), form, overwrite)
