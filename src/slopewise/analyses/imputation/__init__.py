"""Missing values: multiple imputation, and models pooled over the imputations."""

from slopewise.analyses.analysis import Analysis
from slopewise.analyses.imputation.request import (
    PooledCompareRequest,
    PooledEffectRequest,
    PooledRequest,
)
from slopewise.mentions import Mention

_POOLING = ("impute", "imputations")
_NO_ONE_TABLE = (
    f"{Mention('steps')} and {Mention('style')} set out one table of sums of squares, and a pooled "
    "fit has a different one in each imputation."
)

ANALYSES = (
    Analysis(
        name="pooled",
        title="Regression with multiple imputation",
        request=PooledRequest,
        runner="slopewise.analyses.imputation.result:run",
        exports=("PooledFit",),
        outputs=dict.fromkeys(("rows", "no_checks", "json", "report", "save")),
        chosen_by=_POOLING,
        no_other_outputs=_NO_ONE_TABLE,
        reader="slopewise.analyses.imputation.predictor:pooled_from_json",
    ),
    Analysis(
        name="pooled_compare",
        title="Comparison of models, with multiple imputation",
        request=PooledCompareRequest,
        runner="slopewise.analyses.imputation.comparison:run",
        exports=("PooledComparison",),
        outputs=dict.fromkeys(("json", "report")),
        chosen_by=_POOLING,
        no_other_outputs=_NO_ONE_TABLE,
    ),
    Analysis(
        name="pooled_effect",
        title="Effect of an exposure, with multiple imputation",
        request=PooledEffectRequest,
        runner="slopewise.analyses.imputation.effects:run",
        exports=("PooledEffects",),
        outputs=dict.fromkeys(("rows", "no_checks", "json", "report")),
        chosen_by=_POOLING,
    ),
)
