"""The comparison of two levels' slopes, worked by hand."""

from slopewise.analyses.each.apart import Apart
from slopewise.analyses.each.request import EachFitRequest
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.steps.regression import weight_letter
from slopewise.analyses.linear.steps.sheet import Sheet
from slopewise.analyses.linear.steps.sums import CHECKABLE
from slopewise.analyses.linear.steps.two_slopes import two_slopes_blocks
from slopewise.analyses.linear.steps.working import Working
from slopewise.document.blocks import Document, Paragraph
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.prose.labels import column_labels, titled
from slopewise.prose.tables import notes_section


def two_lines(apart: Apart) -> list[Estimator]:
    """Both levels' fits, if they are straight lines whose slopes have the textbook's t test."""
    if not isinstance(apart.request, EachFitRequest) or len(apart.levels) != 2 or apart.failures:
        return []
    models = [one.estimator for one in apart.levels.fitted(apart.places).values()]
    are_plain = all(
        fit.design.terms.intercept
        and fit.rank == len(model.terms) == 2
        and not fit.design.terms.offsets
        and not fit.design.mask.learned
        and model.covariance.kind == "classical"
        for model, fit in ((model, model.fit) for model in models)
    )
    is_one_x = models[0].terms == models[1].terms
    return models if are_plain and is_one_x and any(m.fit.sigma > 0 for m in models) else []


def steps_document(apart: Apart) -> Document:
    if not (models := two_lines(apart)):
        raise SlopewiseError(
            f"With {Mention('each')}, {Mention('steps')} compares two slopes. That takes two "
            "levels, a straight line such as y ~ x that does not fit exactly, and classical "
            f"standard errors. For one level's working, choose it with {Mention('where')} instead."
        )
    design, request = models[0].fit.design, models[0].request
    sheets = {
        f"{apart.unit} = {level}": Sheet(Working.of(model).fit, weight_letter(request))
        for level, model in zip(apart.levels.labels, models, strict=True)
    }
    x, y = column_labels(design)[1], titled(design.terms.outcome, design.naming)
    weighted = " Every sum carries the row's weight or count." if request.weight_kind else ""
    blocks = [
        Paragraph(f"Let x be {x} and y be {y}.{weighted} {CHECKABLE}"),
        *two_slopes_blocks(sheets, request.level, 1),
        *notes_section(apart.notes),
    ]
    n = sum(model.fit.n for model in models)
    return Document(f"Worked solution: two slopes compared (n = {n:,})", blocks)
