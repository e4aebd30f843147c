"""A linear model's results under the keys of the JSON output."""

from typing import Any

import polars as pl

from slopewise.api.output import estimate_frame, plain
from slopewise.diagnostics.checks import Checks
from slopewise.diagnostics.collinearity import term_gvifs
from slopewise.document.blocks import plain_text
from slopewise.explain.checks import detail_text, sensitivity_text
from slopewise.explain.meaning import association_text
from slopewise.explain.wording import Wording
from slopewise.formula.syntax import spell
from slopewise.inference.answers import Answers
from slopewise.inference.comparison import Comparison
from slopewise.inference.effects import Association
from slopewise.inference.estimator import Estimator
from slopewise.models.linear import LinearFit

Record = dict[str, Any]


def fit(answers: Answers) -> Record:
    estimator = answers.estimator
    record = {
        "formula": answers.request.formula or "y ~ x",
        "n": estimator.fit.n,
        "n_dropped": estimator.fit.tally.dropped,
        "level": answers.request.level,
        "se": estimator.covariance.kind,
        "coefficients": estimate_frame("term", estimator.terms, estimator.coefficients),
        "model": model(estimator),
        "anova": answers.anova,
        "effects": [_association(estimator, found) for found in answers.associations],
        **frames(answers),
    }
    if answers.hypothesis:
        record["hypothesis"] = hypothesis(answers)
    if exposure := answers.exposure:
        record["exposure"] = {
            "adjusted": _association(estimator, exposure.adjusted),
            "crude": _association(estimator, exposure.crude),
            "adjustments": [spell(node) for node in exposure.adjustments],
        }
    if sizes := answers.effect_sizes:
        pairs = zip(estimator.terms, sizes.standardised, strict=True)
        record["effect_sizes"] = {
            "standardised": [{"term": term, "estimate": value} for term, value in pairs],
            "press": sizes.press,
            "predicted_r_squared": sizes.predicted_r_squared,
        }
    return dict(plain(record | {"notes": answers.notes}))


def model(estimator: Estimator) -> Record:
    linear, test = estimator.fit, estimator.overall
    record = {name: getattr(linear, name) for name in ("sigma", "r_squared", "adj_r_squared")}
    record |= {"statistic": test.statistic, "df": test.df, "df_residual": linear.df_residual}
    record |= {"p_value": test.p_value}
    return dict(
        plain(record | {name: getattr(linear, name) for name in ("log_likelihood", "aic", "bic")})
    )


def frames(answers: Answers) -> dict[str, pl.DataFrame]:
    """The tables that the request asked for."""
    found = {}
    if means := answers.means:
        found["means"] = estimate_frame("level", means.levels, means.means)
        names = [f"{later} - {earlier}" for later, earlier in means.pairs]
        found["contrasts"] = estimate_frame("contrast", names, means.contrasts)
    if slopes := answers.slopes:
        found["slopes"] = estimate_frame("level", slopes.levels, slopes.slopes)
    if answers.prediction:
        found["predictions"] = answers.prediction.table
    if answers.inverse:
        found["inverse"] = answers.inverse.table
    if answers.validation:
        found["validation"] = answers.validation.table
    return found


def hypothesis(answers: Answers) -> Record:
    return dict(plain(answers.hypothesis.test)) if answers.hypothesis else {}


def vif(linear: LinearFit) -> pl.DataFrame:
    gvifs = pl.Series(term_gvifs(linear), dtype=pl.Float64).fill_nan(None)
    return pl.DataFrame(
        {"term": pl.Series(linear.design.layout.term_names, dtype=pl.String), "gvif": gvifs}
    )


def checks(found: Checks) -> Record:
    findings = found.assessment.findings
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
        "verdicts": {name: finding.verdict for name, finding in findings.items()},
        "reasons": {
            name: detail_text(found.estimator, one) or None for name, one in findings.items()
        },
        "tests": found.assessment.tests,
        "vif": vif(found.estimator.fit),
        "remedies": remedies,
    }
    return dict(plain(record))


def comparison(result: Comparison) -> Record:
    models = [
        {
            "formula": linear.request.formula,
            **{
                name: getattr(linear, name)
                for name in ("df_residual", "rss", "adj_r_squared", "aic", "bic")
            },
            **{name: test and getattr(test, name) for name in ("df", "statistic", "p_value")},
        }
        for linear, test in result.models
    ]
    tally = result.models[0].fit.tally
    return dict(
        plain({"n": tally.n, "n_dropped": tally.dropped, "models": models, "notes": result.notes})
    )


def _association(estimator: Estimator, found: Association) -> Record:
    words = Wording(estimator.fit.design, estimator.request.level)
    return {
        "predictor": spell(found.predictor.node),
        "form": found.form,
        "moderator": found.moderator and spell(found.moderator),
        "differences": [
            {
                "from": effect.start,
                "to": effect.end,
                "given": effect.given,
                **effect.estimate._asdict(),
            }
            for effect in found.effects
        ],
        "p_value": found.test.p_value,
        "message": association_text(words, found),
    }
