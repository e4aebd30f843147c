"""A linear model's results under the keys of the JSON output."""

import polars as pl

from slopewise.analyses.linear.answers import FitAnswers
from slopewise.analyses.linear.checks.checking import Checks
from slopewise.analyses.linear.checks.collinearity import term_gvifs
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.wording.departures import detail_text
from slopewise.analyses.linear.wording.remedies import sensitivity_text
from slopewise.document.blocks import plain_text
from slopewise.numerics.arrays import Floats
from slopewise.results.plain import estimate_frame, plain
from slopewise.results.records import Record, answers_record, model_record


def fit(found: FitAnswers) -> Record:
    estimator = found.estimator
    record = {
        **model_record(estimator),
        "se": estimator.covariance.kind,
        "coefficients": estimate_frame("term", estimator.terms, estimator.coefficients),
        "model": model(estimator),
        "anova": found.anova,
        **answers_record(found.general),
    }
    if found.lack_of_fit:
        record["lack_of_fit"] = found.lack_of_fit
    if alternative := estimator.request.alternative:
        record["alternative"] = alternative
    if found.validation:
        record["validation"] = found.validation.table
    if sizes := found.effect_sizes:
        record["effect_sizes"] = {
            "standardised": _by_term(estimator, sizes.standardised),
            "semi_partial": _by_term(estimator, sizes.semi_partial),
            "press": sizes.press,
            "predicted_r_squared": sizes.predicted_r_squared,
        }
    return dict(plain(record | {"notes": found.notes}))


def _by_term(estimator: Estimator, values: Floats) -> list[Record]:
    pairs = zip(estimator.terms, values, strict=True)
    return [{"term": term, "estimate": value} for term, value in pairs]


def model(estimator: Estimator) -> Record:
    linear, test = estimator.fit, estimator.overall
    record = {name: getattr(linear, name) for name in ("sigma", "r_squared", "adj_r_squared")}
    record |= {"statistic": test.statistic, "df": test.df, "df_residual": linear.df_residual}
    record |= {"p_value": test.p_value}
    return dict(
        plain(record | {name: getattr(linear, name) for name in ("log_likelihood", "aic", "bic")})
    )


def vif(linear: LinearFit) -> pl.DataFrame:
    gvifs = pl.Series(term_gvifs(linear), dtype=pl.Float64).fill_nan(None)
    return pl.DataFrame(
        {"term": pl.Series(linear.design.layout.term_names, dtype=pl.String), "gvif": gvifs}
    )


def checks(found: Checks) -> Record:
    judgements = found.assessment.judgements
    remedies = [
        {
            "kind": one.remedy.kind,
            "checks": one.remedy.checks,
            "changes_conclusion": one.matters,
            "message": plain_text(sensitivity_text(found, one)),
            "command": one.remedy.request.as_command(),
        }
        for one in found.sensitivities
    ]
    record = {
        "verdicts": {name: one.verdict for name, one in judgements.items()},
        "reasons": {
            name: detail_text(found.estimator, one) or None for name, one in judgements.items()
        },
        "tests": found.assessment.tests,
        "vif": vif(found.estimator.fit),
        "remedies": remedies,
    }
    return dict(plain(record))
