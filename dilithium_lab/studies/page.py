"""A study's index.html, with its figure and summary table also as files."""

import pandas as pd

from dilithium_lab.results.page import Section, write_page
from dilithium_lab.studies.results import StudyResults

_TEXT = (
    "Means are per signature, and counts are for the signing loop alone. After ± comes the "
    "longer arm of the 95% interval. results.csv has every quantity with both limits, and "
    "attempts.csv the distribution of attempts."
)


def _numbers(value: pd.DataFrame, low: pd.DataFrame, high: pd.DataFrame) -> pd.DataFrame:
    """Each quantity X, then X_low and X_high; or X__low, if a user's quantity has such a name."""
    link = "_"
    while any(f"{name}{link}{end}" in value for name in value for end in ("low", "high")):
        link += "_"
    limits = low.add_suffix(f"{link}low"), high.add_suffix(f"{link}high")
    return pd.concat([value, *limits], axis=1).reset_index()


def write_report(results: StudyResults) -> None:
    """Write the page into the study's folder."""
    manifest = results.manifest
    section = Section(
        "summary",
        "Summary",
        "\n\n".join([f"{results._caption()}.", _TEXT]),
        tables={"Each cell": results._cells()},
        numbers={"Each cell": _numbers(*results._with_limits())},
        figure=results.plot(),
        caveats=results._caveats(),
    )
    study = manifest["study"]
    lists = {name: study[name] for name in ("schemes", "strategies")}
    lists |= study["parameters"] | study["options"]
    facts = {name: "; ".join(map(str, values)) for name, values in lists.items()}
    facts |= {"version": manifest["version"], "CPU of the driver": manifest["cpu"]}
    write_page(results.folder, study["title"], [section], facts)
