"""An absorbed fit's covariance: least squares' own, on the centred columns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from slopewise.analyses.linear.covariance import Covariance
from slopewise.analyses.linear.robust import covariance_of
from slopewise.analyses.within.fit import AbsorbedFit
from slopewise.design.clusters import cluster_codes
from slopewise.design.groups import Addends
from slopewise.design.rows import Rows


def covariance_within(fit: AbsorbedFit) -> Covariance:
    """As sandwich gives for a model with a dummy for each level, but for two points on clusters.

    Intercepts that lie inside clusters cost CR1 no degrees of freedom, as in fixest and Stata's
    xtreg: counting them would double the variance when people have two rows. And CR2 is that of
    the centred columns, which is the same if levels lie inside clusters and have no weights.
    """
    request = fit.request
    uses_leverage = request.se in ("HC2", "HC3")
    found = covariance_of(fit.levered if uses_leverage else fit.centred)
    if found.meat is None:
        return found
    meat = found.meat.copy()
    if found.kind == "CR1" and levels_lie_inside_clusters(fit):
        meat *= fit.df_residual / (fit.n - fit.rank)
    if uses_leverage or found.clusters:
        # A level's residuals add up to 0, so its cluster would give an adjusted mean no error.
        by_row = replace(fit.centred, request=replace(request, cluster=None, se="HC1"))
        rowwise = covariance_of(by_row).meat
        assert rowwise is not None
        meat[0], meat[:, 0], meat[0, 0] = 0, 0, rowwise[0, 0]
    return replace(found, meat=meat)


def levels_lie_inside_clusters(fit: AbsorbedFit) -> bool:
    """They do if a mark that differs between clusters has no variance within any level."""
    cluster, groups = str(fit.request.cluster), fit.absorption.groups
    if cluster == groups.column:
        return True

    def marks(rows: Rows) -> Iterator[Addends]:
        keys, codes = cluster_codes(rows, cluster)
        mark = (keys / 2.0**64)[codes]
        yield slice(None), [np.ones(len(mark)), mark, mark**2]

    rows, first, second = groups.totals(fit.rows_for("Clusters"), 3, marks)
    return bool(np.allclose(rows * second, first**2, rtol=1e-9, atol=0))
