"""The folder of a report: what may be replaced in it."""

import csv
import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from dilithium_lab import _folders

CHECKPOINTS = "checkpoints"
_CHECKPOINT = re.compile(
    rf"{CHECKPOINTS}/(([0-9a-f]{{20}}/)+[\w-]+\.(chunk|json)|[a-z]+\d{{4}}-[\w-]+\.json)"
)


@contextmanager
def claimed(folder: Path, ids: Collection[str]) -> Iterator[list[str]]:
    """Holds a folder for a report of `ids`, and gives the files of the one that is there."""

    def owned() -> Callable[[str], bool]:
        earlier, listed = _earlier_report(folder)
        if dropped := [id_ for id_ in earlier if id_ not in ids]:
            more = f" and {len(dropped) - 1} more" * (len(dropped) > 1)
            raise ValueError(
                f"{folder} holds a report with {dropped[0]}{more}, which this run would drop; "
                "run those too, or use another folder"
            )
        return lambda name: (
            bool(_CHECKPOINT.fullmatch(name))
            or (_in_unlisted_report(name, earlier) if listed is None else name in listed)
        )

    with _folders.claimed(folder, "reproduce", owned):
        yield [name for name in _folders.files_in(folder) if not _CHECKPOINT.fullmatch(name)]


def _earlier_report(folder: Path) -> tuple[list[str], list[str] | None]:
    """The artifacts of the report in `folder`, and its files if its manifest lists them."""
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
            raise ValueError(f"{claims} is not as reproduce wrote it; use another folder") from None
    return [*dict.fromkeys(ids)], files


def _in_unlisted_report(name: str, ids: list[str]) -> bool:
    if name in ("index.html", "claims.csv", "manifest.json"):
        return True
    stems = "|".join(re.escape(id_.partition("/")[0]) for id_ in ids)
    return bool(re.fullmatch(rf"(figures|tables)/({stems})-[a-z0-9-]+\.(pdf|png|csv|tex)", name))
