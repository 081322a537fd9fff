"""A study's folder: whose it is, its manifest, and the two tables that this vouches for."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dilithium_lab import _folders
from dilithium_lab._files import write_atomically
from dilithium_lab.results.render import csv_text
from dilithium_lab.simulation import store

MANIFEST, RESULTS, ATTEMPTS, CHUNKS = "manifest.json", "results.csv", "attempts.csv", "chunks"
_WRITTEN = (MANIFEST, RESULTS, ATTEMPTS, CHUNKS, "index.html", "figures", "tables")
_FREE = ("title", "signatures")  # settings that may change within one study
# What is read back from a manifest.
_FINISHED = {"study": dict, "backends": list, "measured": list, "sha256": dict}
_STUDY = {
    "title": str,
    "bias": bool,
    **dict.fromkeys(("signatures", "seed", "keys"), int),
    **dict.fromkeys(("parameters", "options"), dict),
}


def _has(table: dict[str, Any], fields: Mapping[str, type]) -> bool:
    return all(isinstance(table.get(name), kind) for name, kind in fields.items())


def _read_manifest(folder: Path) -> dict[str, Any] | None:
    """None if it is missing, damaged or not a study's."""
    try:
        manifest = json.loads((folder / MANIFEST).read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError, ValueError, RecursionError):
        return None
    if not isinstance(manifest, dict) or not _has(manifest, {"format": int, "identity": str}):
        return None
    store.refuse_newer(manifest["format"], folder / MANIFEST)
    whole = _has(manifest, _FINISHED if manifest.get("finished") else {"study": dict})
    return manifest if whole and _has(manifest["study"], _STUDY) else None


def _write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")


def _settings(manifest: dict[str, Any]) -> dict[str, Any]:
    """With the name of any `measure`, without the digest that may follow it."""
    return {**manifest["study"], "measure": str(manifest.get("measure")).partition(" ")[0]}


def _owned(folder: Path, stores: set[str], manifest: dict[str, Any]) -> Callable[[str], bool]:
    """The test of a file's name for `_folders.claimed`. Files beside ours are left alone."""
    if (earlier := _read_manifest(folder)) is None:
        # Without a manifest, the names of the stores still tell whose folder it is.
        stored = {path.name for path in (folder / CHUNKS).glob("*")}
        return lambda name: name.split("/")[0] not in _WRITTEN or bool(stored and stored <= stores)
    theirs, ours = _settings(earlier), _settings(manifest)
    changed = [name for name in ours if name not in _FREE and theirs.get(name) != ours[name]]
    if changed and earlier["identity"] != manifest["identity"]:
        raise ValueError(
            f"{folder} holds another study, which differs in {', '.join(changed)}; "
            "use another folder"
        )
    return lambda name: True


@contextmanager
def claimed(folder: Path, stores: set[str], details: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Hold a new folder, or that of the study with those stores. Gives the study's manifest."""
    identity = hashlib.sha256(store.canonical(sorted(stores))).hexdigest()
    manifest = {"format": store.FORMAT, "identity": identity, **details, "finished": False}
    with _folders.claimed(folder, "this study", lambda: _owned(folder, stores, manifest)):
        if _read_manifest(folder) is None:
            _write_manifest(folder, manifest)
        yield manifest


def finish(folder: Path, manifest: dict[str, Any], tables: dict[str, list[dict[str, Any]]]) -> None:
    """Write rows as CSV. Ten digits hide the last bits, in which maths libraries may differ."""
    digests = {}
    for name, rows in tables.items():
        columns = list(dict.fromkeys(column for row in rows for column in row))
        content = csv_text([columns, *(map(row.get, columns) for row in rows)], digits=10).encode()
        write_atomically(folder / name, content)
        digests[name] = hashlib.sha256(content).hexdigest()
    _write_manifest(folder, manifest | {"finished": True, "sha256": digests})


def load(folder: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """The manifest of a finished study, and the text of its tables."""
    if (manifest := _read_manifest(folder)) is None:
        raise ValueError(f"{folder} is not the folder of a study: it has no readable manifest.json")
    if not manifest.get("finished"):
        raise ValueError(f"the study in {folder} is not finished; run it again to continue")
    # Git and editors may add a byte-order mark or change the line ends, which loses nothing.
    tables = {n: (folder / n).read_text("utf-8-sig", "replace") for n in (RESULTS, ATTEMPTS)}
    for name, text in tables.items():
        if hashlib.sha256(text.encode()).hexdigest() != manifest["sha256"].get(name):
            raise ValueError(
                f"{folder / name} has been changed since the study wrote it; "
                "run the study again to restore it from the stored chunks"
            )
    return manifest, tables
