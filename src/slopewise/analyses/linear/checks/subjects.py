"""A column that names the subject of each row, and shows that subjects have several."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from slopewise.analyses.linear import fitting
from slopewise.analyses.linear.fit import LinearFit
from slopewise.design.clusters import Keys
from slopewise.errors import SlopewiseError
from slopewise.formula.syntax import names_in
from slopewise.numerics.arrays import Floats
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block, Table

_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|pid|ptid|patid|u?subjid|mrn|subj|subject|patient|participant|person|child|"
    r"individual|respondent|volunteer|donor|student|pupil|worker|family|household|cluster|"
    r"school|animal|mouse|rat|chick|dog|pig|cow|rabbit|litter|plant|tree)"
    r"([\W_]?(id|no|nr|num|number|code))?$|^id[\W_]|^id(no|nr|num|code)$)|[a-z]I[dD]$"
)
_MOST_TRIED = 3
_FEWEST_SUBJECTS = 5
_ROWS_COUNTED = 50_000


def by_subject(fit: LinearFit) -> list[LinearFit]:
    """The same model clustered by each such column, if the request names no clusters itself."""
    if fit.request.cluster or fit.request.strata or (table := fit.table) is None:
        return []
    read = names_in(fit.design.terms.outcome, *fit.design.terms.variables)
    used = {table.find(name) for name in fit.design.mask.selection.inputs(read)}
    candidates = [name for name in table.names if name not in used and _IDENTIFIER.search(name)]
    found = []
    for name in candidates[:_MOST_TRIED]:
        try:
            if _repeats(table, name, _ROWS_COUNTED / fit.tally.rows):
                found.append(fitting.fit(replace(fit.request, cluster=name, se=None), table))
        except SlopewiseError:  # a column that the analysis does not use never stops it
            continue
    return found


def are_subjects(count: int, rows: int) -> bool:
    """A few values with very many rows each are a grouping, such as a number of children."""
    return _FEWEST_SUBJECTS <= count <= 0.95 * rows and (count >= 20 or rows <= 60 * count)


def _repeats(table: Table, name: str, share: float) -> bool:
    """Counted in all the rows of a share of the subjects, wherever in the file those lie."""
    source = table.select([name], as_labels=[name])
    first, last = source.pieces[0](), source.pieces[-1]()
    numbers = np.concatenate([_as_numbers(block, name) for block in (first, last)])
    offsets = numbers - np.concatenate([first.row_numbers(), last.row_numbers()])
    if np.any(numbers > np.floor(numbers)) or np.all(
        offsets == offsets[:1]
    ):  # a measurement, or a row count
        return False
    keys = np.concatenate(list(each_block(source, partial(_keys, name, share))))
    return len(np.unique(keys)) <= 0.95 * len(keys)


def _as_numbers(block: Block, name: str) -> Floats:
    """NaN for a label that is no number."""
    column = block.frame[name]
    column = column if column.dtype.is_numeric() else column.cast(pl.String)
    numbers: Floats = column.cast(pl.Float64, strict=False).to_numpy()
    return numbers


def _keys(name: str, share: float, block: Block) -> Keys:
    keys: Keys = block.frame[name].drop_nulls().hash().to_numpy()
    return keys[keys / 2.0**64 < share]
