"""A study's folder: whose it is, and its manifest."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dilithium_lab import _folders
from dilithium_lab._files import write_atomically
from dilithium_lab.simulation import store

MANIFEST, RESULTS, ATTEMPTS, CHUNKS = "manifest.json", "results.csv", "attempts.csv", "chunks"
_WRITTEN = (MANIFEST, RESULTS, ATTEMPTS, CHUNKS, "index.html", "figures", "tables")
_FREE = ("title", "signatures")  # settings that may change within one study
_MAX_MANIFEST_BYTES = 2**22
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


def _identity(jobs: set[str]) -> str:
    return hashlib.sha256(store.canonical(sorted(jobs))).hexdigest()


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The manifest of a study's folder, or None if it is missing, damaged or not a study's."""
    try:
        with (folder / MANIFEST).open(encoding="utf-8-sig") as file:
            manifest = json.loads(file.read(_MAX_MANIFEST_BYTES))
    except (FileNotFoundError, ValueError, RecursionError):
        return None
    if not isinstance(manifest, dict) or not _has(manifest, {"format": int, "identity": str}):
        return None
    store.refuse_newer(manifest["format"], folder / MANIFEST)
    whole = _has(manifest, _FINISHED if manifest.get("finished") else {"study": dict})
    return manifest if whole and _has(manifest["study"], _STUDY) else None


def write_manifest(folder: Path, jobs: set[str], details: dict[str, Any]) -> dict[str, Any]:
    """Record that the folder is the study's whose stores are named `jobs`."""
    manifest = {"format": store.FORMAT, "identity": _identity(jobs), **details}
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")
    return manifest


def _settings(manifest: dict[str, Any]) -> dict[str, Any]:
    """With the name of any `measure`, without the digest that may follow it."""
    return {**manifest["study"], "measure": str(manifest.get("measure")).partition(" ")[0]}


def _owned(folder: Path, jobs: set[str], details: dict[str, Any]) -> Callable[[str], bool]:
    """The test of a file's name for `_folders.claimed`. Files beside ours are left alone."""
    if (manifest := read_manifest(folder)) is None:
        # Without a manifest, the names of the stores still tell whose folder it is.
        stored = {path.name for path in (folder / CHUNKS).glob("*")}
        return lambda name: name.split("/")[0] not in _WRITTEN or bool(stored and stored <= jobs)
    theirs, ours = (_settings(described) for described in (manifest, details))
    changed = [name for name in ours if name not in _FREE and theirs.get(name) != ours[name]]
    if changed and manifest["identity"] != _identity(jobs):
        raise ValueError(
            f"{folder} holds another study, which differs in {', '.join(changed)}; "
            "use another folder"
        )
    return lambda name: True


@contextmanager
def claimed(folder: Path, jobs: set[str], details: dict[str, Any]) -> Iterator[None]:
    """Hold a new folder, or this study's own."""
    with _folders.claimed(folder, "this study", lambda: _owned(folder, jobs, details)):
        if read_manifest(folder) is None:
            write_manifest(folder, jobs, details | {"finished": False})
        yield
