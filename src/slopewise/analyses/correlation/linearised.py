"""The standard error of Pearson's r under a survey's design, or among clusters.

With u and v standardised, a row moves r by w(uv − r(u² + v²)/2) / Σw. Those are its scores.
"""

from collections.abc import Callable, Iterator

import numpy as np

from slopewise.analyses.correlation.coefficients import Measured
from slopewise.analyses.correlation.columns import Columns
from slopewise.design.rows import Rows
from slopewise.design.survey import SurveyDesign
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import counted
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import t_two_sided
from slopewise.numerics.pairwise import Pairwise, every_pair

_MOST_VARIABLES = 50
_FEWEST_DEGREES = 3
_SCORES_AT_ONCE = 1_000_000


def standard_errors(columns: Columns, sums: Pairwise, read: Callable[[Rows], Floats]) -> Floats:
    """As a matrix. `read` gives the values that `sums` were made from."""
    assert columns.survey is not None
    _require_enough(columns.survey, len(columns.nodes))
    x, y = every_pair(len(sums.n))
    origin, offset, r = sums.origin, sums.offset, sums.r[x, y, None]
    spread = np.where(sums.spread > 0, sums.spread, np.inf)  # √Σw is in it

    def scores(rows: Rows) -> Iterator[tuple[slice, Floats]]:
        values, step = read(rows), _SCORES_AT_ONCE // len(x)
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            u, v = (
                (values[i, part] - origin[i, j, None] - offset[i, j, None]) / spread[i, j, None]
                for i, j in ((x, y), (y, x))
            )
            weights = 1 if rows.weights is None else rows.weights[part]
            yield part, np.nan_to_num(weights * (u * v - r * (u * u + v * v) / 2))

    variance = columns.survey.variance(columns.source, columns.mask, scores, len(x))
    errors = np.full(sums.r.shape, np.nan)
    errors[x, y] = np.sqrt(variance.diagonal().clip(0))
    return errors


def by_design(found: Measured, errors: Floats, survey: SurveyDesign) -> Measured:
    """The test is on Fisher's scale, like the interval, with the design's degrees of freedom."""
    r = np.where((abs(found.estimate) < 1) & (errors > 0), found.estimate, np.nan)
    z_error, df = errors / ((1 - r) * (1 + r)), np.full(len(r), float(survey.df))
    t = np.arctanh(r) / z_error
    return found._replace(df=df, statistic=t, p_value=t_two_sided(t, df), z_error=z_error)


def _require_enough(survey: SurveyDesign, variables: int) -> None:
    if variables > _MOST_VARIABLES:
        raise SlopewiseError(
            f"There are {variables:,} columns, and with a survey's design or clusters the limit "
            f"is {_MOST_VARIABLES}. Name the ones that you want.",
            "columns",
        )
    if not survey.cluster or survey.df >= _FEWEST_DEGREES:
        return
    clusters = counted(survey.units, "cluster")
    advice = (
        "If this is a survey whose units are numbered within strata, give "
        f"{Mention('strata', 'COLUMN')} too."
    )
    if survey.strata:
        clusters += f" in the {counted(len(survey.sizes), 'stratum', 'strata')} used"
        advice = f"It takes {_FEWEST_DEGREES} more clusters than strata."
    message = f"{survey.cluster} gives {clusters}, too few for a standard error. {advice}"
    raise SlopewiseError(message, "cluster")
