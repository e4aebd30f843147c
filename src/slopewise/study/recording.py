"""What a study must note down to give the same numbers again."""

from collections.abc import Mapping
from dataclasses import replace

from slopewise.results.result import Result
from slopewise.study.settings import shares_data
from slopewise.study.study import Study
from slopewise.tables.cells.dates import latest_short_year
from slopewise.tables.cells.text import Conventions


def recorded(study: Study, results: Mapping[int, Result], checksums: Mapping[str, str]) -> Study:
    """With any seed that was drawn, the century of two-digit years, and checksums that it lacks."""
    for at, result in results.items():
        entry, request = dict(study.analyses[at]), result.request
        if entry.get("seed") is None and (seed := request.chosen().get("seed")) is not None:
            entry["seed"] = seed
        if request.latest_year is None and any(note.code == "short_years" for note in result.notes):
            year = {"latest_year": latest_short_year(Conventions())}
            if shares_data(type(request), entry):
                study = replace(study, data={**study.data, **year})
            else:
                entry |= year
        study = study.with_analysis(at, entry)
    return replace(study, checksums={**checksums, **study.checksums})
