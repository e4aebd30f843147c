"""A model's scores as an R script. R cannot open the model, so slopewise writes its predictions."""

from slopewise.analyses.predict.request import SavedModelRequest
from slopewise.analyses.predict.scoring import Scored
from slopewise.design.selection import reading_as
from slopewise.prose.r.data import r_data, r_export
from slopewise.prose.r.learned import as_learned, selection_as_learned
from slopewise.prose.r.syntax import r_expression, r_script
from slopewise.tables.source import Table

_SCORES = """rows <- subset(rows, complete.cases(observed, fit) & w > 0)
{repeated}error <- rows$observed - rows$fit
average <- function(x) weighted.mean(x, rows$w)
spread <- average((rows$observed - average(rows$observed))^2)
held <- with(rows, pred_low <= observed & observed <= pred_high)
c(rmse = sqrt(average(error^2)), mae = average(abs(error)), \
r_squared = 1 - average(error^2) / spread, coverage = average(held))
bias <- lm(error ~ 1, rows, weights = w)
line <- lm(observed ~ fit, rows, weights = w)
c(mean_error = coef(bias)[[1]], calibration = coef(line))"""
_REPEATED = "rows <- transform(rows[rep(seq_len(nrow(rows)), rows$w), ], w = 1)\n"


def scores_script(scored: Scored, request: SavedModelRequest, table: Table) -> str:
    design, mask, weighting = scored.design, scored.scorer.rows.mask, scored.scorer.weighting
    selection = selection_as_learned(mask.selection)
    observed, weights = (
        r_expression(as_learned(node, mask.learned), selection.kinds) if node else "1"
        for node in (design.terms.outcome, weighting and weighting.node)
    )
    is_counted = weighting is not None and weighting.kind == "counts"
    lines = [
        *r_export(request, request, "write_csv", "predictions.csv"),
        'rows <- read.csv(copy)[c("fit", "pred_low", "pred_high")]',
        *r_data(reading_as(request, design.mask.selection), table, scored.source, selection),
        f"rows$observed <- with(data, as.numeric({observed}))",
        f"rows$w <- with(data, {weights})",
        _SCORES.format(repeated=_REPEATED if is_counted else ""),
    ]
    if scored.has_intervals:
        level = scored.scorer.level
        lines.append(f"rbind(confint(bias, level = {level!r}), confint(line, level = {level!r}))")
    return r_script(lines)
