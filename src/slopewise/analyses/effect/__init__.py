"""An exposure's effect on an outcome, as a paper reports it: many models, side by side."""

from slopewise.analyses.analysis import Analysis, Form
from slopewise.analyses.effect.request import EffectRequest

_HELP = """Make a paper's results table: an exposure's effect, crude and adjusted.

Each --adjust adds a model to the one before. An outcome or an exposure is a
column or an expression, such as log(dose).

\b
slopewise effect example:birthwt --outcome bwt --exposure smoke --adjust age
slopewise effect example:birthwt --outcome bwt --exposure lwt --groups 4 --curve
slopewise effect omics.parquet --outcomes "m*" --exposure bmi --adjust age
"""

ANALYSES = (
    Analysis(
        name="effect",
        title="Effect of a treatment or exposure",
        request=EffectRequest,
        runner="slopewise.analyses.effect.result:run",
        exports=("effect", "Effects"),
        outputs={
            "rows": "Write every estimate, one to a line.",
            **dict.fromkeys(("no_checks", "json", "report")),
        },
        help=_HELP,
        form=Form(
            "options",
            leading=("outcome", "exposure", "randomised", "baseline", "adjust", "subgroup"),
        ),
    ),
)
