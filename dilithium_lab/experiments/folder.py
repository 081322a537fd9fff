"""The folder of a report: what may be replaced in it, and what is known of the code behind it."""

import csv
import hashlib
import json
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from dilithium_lab.core.binding import native
from dilithium_lab.results import page

CHECKPOINTS = "checkpoints"
_PACKAGE = Path(__file__).parent.parent
_CHECKPOINT = re.compile(
    rf"{CHECKPOINTS}/([0-9a-f]{{20}}/)*(\d{{8}}\.chunk|[a-z]+\d{{4}}-[\w-]+\.json)"
)
_NEW_CHECKPOINT = re.compile(rf"{CHECKPOINTS}/[0-9a-f]{{20}}/[\w-]+\.json")


def prepare(folder: Path, ids: Collection[str]) -> list[str]:
    """Finds out now, and not after the work, that a report of `ids` cannot go in `folder`.

    Returns the files of the report that is there already. Hidden files are never written, so they
    are no obstacle.
    """
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; the report needs a folder")
    page.refuse_foreign_page(folder)
    earlier, listed = _earlier_report(folder)
    ours = []
    for name in files_in(folder):
        if _CHECKPOINT.fullmatch(name) or _NEW_CHECKPOINT.fullmatch(name):
            continue
        if not (name in listed if listed is not None else _in_unlisted_report(name, earlier)):
            raise ValueError(
                f"{folder} holds {name}, which reproduce did not write; choose another folder"
            )
        ours.append(name)
    if dropped := [id_ for id_ in earlier if id_ not in ids]:
        more = f" and {len(dropped) - 1} more" * (len(dropped) > 1)
        raise ValueError(
            f"{folder} holds a report with {dropped[0]}{more}, which this run would drop; "
            "run those too, or choose another folder"
        )
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise ValueError(f"cannot write in {folder}")
    return ours


def files_in(folder: Path) -> Iterable[str]:
    """The paths below `folder` of all but hidden files, those nearest the top first."""
    for place, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        links = [name for name in folders if Path(place, name).is_symlink()]
        for name in sorted(files + links):
            if not name.startswith("."):
                yield Path(place, name).relative_to(folder).as_posix()


def _earlier_report(folder: Path) -> tuple[list[str], list[str] | None]:
    """The artifacts of the report in `folder`, and its files unless release 0.1.0 wrote it."""
    try:
        manifest = json.loads((folder / "manifest.json").read_text("utf-8-sig"))
        if not {"format", "scale", "seed", "seconds"} <= manifest.keys():
            return [], []
        ids = [str(id_) for id_ in manifest.get("artifacts", [])]
        files = [*manifest["files"]] if "files" in manifest else None
    except (FileNotFoundError, IsADirectoryError, ValueError, AttributeError, TypeError):
        return [], []
    claims = folder / "claims.csv"
    if claims.is_file():
        try:
            with claims.open(encoding="utf-8-sig", newline="") as file:
                ids += [row["artifact"] or "" for row in csv.DictReader(file) if row["verdict"]]
        except (ValueError, KeyError, csv.Error):
            raise ValueError(
                f"{claims} is not as reproduce wrote it; choose another folder"
            ) from None
    return [*dict.fromkeys(ids)], files


def _in_unlisted_report(name: str, ids: list[str]) -> bool:
    if name in ("index.html", "claims.csv", "manifest.json"):
        return True
    stems = "|".join(re.escape(id_.partition("/")[0]) for id_ in ids)
    return bool(re.fullmatch(rf"(figures|tables)/({stems})-[a-z0-9-]+\.(pdf|png|csv|tex)", name))


def code_digest() -> str:
    """Of all that can change a result: the Python, the compiled core and the firmware's sources."""
    python = (path for path in _PACKAGE.rglob("*.py") if path.name != "_version.py")
    compiled = native.DATA.parent.glob("core/*.so")
    sources = (path for path in native.C_SOURCES.rglob("*") if path.is_file())
    digest = hashlib.sha256()
    for path in [*sorted(python), *sorted(compiled), *sorted(sources)]:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
